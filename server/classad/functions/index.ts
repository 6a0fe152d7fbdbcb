import type { Builtin } from './builtin';
import { LISTS } from './lists';

/** Every function but `ifThenElse`, which is compiled as the operator `? :`. */
export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(Object.entries({ ...LISTS }));
