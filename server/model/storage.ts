// How much the server stores. docs/storage.md has the variables.
import * as field from './fields';
import { GiB, MiB } from './units';

/** For one attempt. What is larger stays at its resource. */
export interface Caps {
  /** For each of its two logs. */
  logBytes: number;
  /** For all its outputs. */
  outputBytes: number;
}

export interface StorageLimits extends Caps {
  /** Left free for the database. */
  reserveBytes: number;
}

const variables = field.fields({
  GRIDBROKER_MAX_LOG: field.size.default(4 * GiB),
  GRIDBROKER_MAX_OUTPUTS: field.size.default(100 * GiB),
  GRIDBROKER_DISK_RESERVE: field.size.default(256 * MiB),
});

export function storageLimits(environment: Record<string, string | undefined>): StorageLimits {
  const given = Object.keys(variables.shape).map((name) => [name, environment[name] || undefined]);
  const sizes = field.validate(variables, Object.fromEntries(given));
  return {
    logBytes: sizes.GRIDBROKER_MAX_LOG,
    outputBytes: sizes.GRIDBROKER_MAX_OUTPUTS,
    reserveBytes: sizes.GRIDBROKER_DISK_RESERVE,
  };
}
