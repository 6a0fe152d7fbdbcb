import type { Launch } from '../../model/launch';
import { script } from '../shell';
import type { Dialect } from './dialect';
import { RUN_FILE, runScript, SCRIPT_FILE } from './run';
import { supervisor } from './supervisor';

export type { Dialect } from './dialect';
export { readMarks, withdrawByClaim } from './marks';
export { instruct, READ_STAT } from './orders';
export { MODULE_INIT } from './software';
export { standaloneBody } from './standalone';
export { GRACE_SECONDS } from './supervisor';

/** The name of the file that is submitted. */
export const JOB_FILE = 'job.sh';

/** A launch's files. The first has the directives, with their prefix, and none of the user's text. */
export function wrapperFiles(launch: Launch, dialect: Dialect, directives: string[] = []): Record<string, string> {
  return {
    [JOB_FILE]: `${script('#!/bin/sh', ...directives, supervisor(launch, dialect))}\n`,
    [RUN_FILE]: `${runScript(launch, dialect)}\n`,
    ...(launch.spec.script && { [SCRIPT_FILE]: launch.spec.script }),
  };
}
