export { conditionsAt, lackOf, secondsAt } from './needs';
export { outlookOf } from './outlook';
export { planNights } from './plan';
export * from './types';
