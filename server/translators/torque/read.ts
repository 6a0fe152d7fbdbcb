import { pbsReader } from '../pbs/read';
import type { Reader } from '../read/reader';

const OPTIONS = /(^|\s)-[tdwLF]|(\b|-l)(nodes|procs|pmem|pvmem|feature|qos)=/m;
const VARIABLES = /\$\{?PBS_(ARRAYID|NP|NUM_PPN|NUM_NODES)\b/;

/** A script is Torque's when it has something of Torque's own, and neither chunks nor an array of PBS Pro's. */
export const torqueReader: Reader = {
  ...pbsReader,
  claims: (directives, script) =>
    !/select=|(^|\s)-J/m.test(directives) && (OPTIONS.test(directives) || VARIABLES.test(script)),
};
