export { type Ad, makeAd, type Plain, requirementsOf } from './ad';
export { type EvaluationOptions, evaluate } from './evaluate';
export type { Expression } from './expression';
export { parseAd, parseExpression } from './parser';
export { printExpression, printValue } from './print';
export { conjuncts, references } from './references';
export { ClassAdSyntaxError } from './syntax-error';
export { isTrue, rankOf, type Value } from './values';
