export { type Analysis, analyse } from './analyse';
export { clausesOf } from './clauses';
export { type Match, Matchmaker } from './matchmaker';
export { type Offer, Pool, type Search } from './pool';
export { Vacancies } from './vacancies';
