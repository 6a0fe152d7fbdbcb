import { ARGUMENTS } from './arguments';
import type { Builtin } from './builtin';
import { CONVERSIONS } from './conversions';
import { LISTS } from './lists';
import { NUMBERS } from './numbers';
import { PATTERNS } from './patterns';
import { REFLECTION } from './reflection';
import { STRING_LISTS } from './string-lists';
import { STRINGS } from './strings';
import { TIMES } from './times';

/** Every function but `ifThenElse`, which is compiled as the operator `? :`. */
export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(
  [ARGUMENTS, CONVERSIONS, LISTS, NUMBERS, PATTERNS, REFLECTION, STRING_LISTS, STRINGS, TIMES].flatMap(Object.entries),
);
