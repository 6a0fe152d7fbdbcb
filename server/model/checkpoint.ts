// How a job saves its state, so that a later attempt can go on from there.
import { z } from 'zod';
import * as field from './fields';
import { innerPath } from './paths';
import { exactDuration } from './units';

/** With their numbers on Linux. */
export const CHECKPOINT_SIGNALS = { HUP: 1, INT: 2, QUIT: 3, USR1: 10, USR2: 12, TERM: 15, XCPU: 24 } as const;
type Signal = keyof typeof CHECKPOINT_SIGNALS;

export const DEFAULT_GRACE_SECONDS = 60;
/** 85 is the custom among HTCondor's users. */
export const DEFAULT_EXIT_CODES: number[] = [0, 85];
const COPYING_SECONDS = 600;

export interface CheckpointSpec {
  /** Exactly one of `signal` and `command` is set. */
  signal?: Signal;
  command?: string;
  files: string[];
  graceSeconds: number;
  intervalSeconds?: number;
  /** After a request, these mean that the job has saved its state and wants to be started again. */
  exitCodes?: number[];
}

/** In the file store. */
export interface Archive {
  hash: string;
  size: number;
}

/** A job's last good checkpoint. */
export interface Checkpoint extends Archive {
  /** When it was stored. */
  at: number;
  attempt: number;
  /** Within that attempt, from 1. */
  number: number;
  resource: string;
}

/** Why a request brought no checkpoint, by the wrapper's word for it. */
export const TROUBLES = {
  deaf: 'no process of the job catches the signal',
  late: 'the job did not confirm it within the grace period',
  refused: 'the checkpoint command failed',
  failed: 'the job did not exit with a status that means "saved"',
  empty: 'none of its files exists',
  changed: 'its files changed again after the job had confirmed them',
  unpacked: 'its files could not be copied',
} as const;
export type Trouble = keyof typeof TROUBLES;

/** The longest that a job may take to leave: an earlier request may be under way. */
export const leavingSeconds = ({ graceSeconds }: CheckpointSpec): number => 2 * graceSeconds + COPYING_SECONDS;

const signal = field.scalar((text): Signal => {
  const name = text.trim().toUpperCase().replace(/^SIG/, '');
  const [found] = Object.entries(CHECKPOINT_SIGNALS).find((entry) => entry.map(String).includes(name)) ?? [];
  if (!found) throw new RangeError(`"${text}" is not one of ${Object.keys(CHECKPOINT_SIGNALS).join(', ')}`);
  return found as Signal;
});

const checkpointFields = field.fields({
  signal: signal.optional(),
  command: field.shellText.refine((text) => text.trim(), 'is empty').optional(),
  files: field.listOf(field.scalar(innerPath)).refine((files) => files.length, 'names no file'),
  grace: field.duration.optional(),
  interval: field.duration.optional(),
  exitCodes: field
    .listOf(field.wholeNumber(0, 255))
    .refine((codes) => codes.length, 'names no status')
    .optional(),
});

export type CheckpointFile = z.input<typeof checkpointFields>;

export const checkpointFile: z.ZodType<CheckpointSpec, CheckpointFile> = checkpointFields.transform(
  ({ grace = DEFAULT_GRACE_SECONDS, interval, ...same }, context) => {
    if (!same.signal === !same.command) {
      const message = `give a signal or a command${same.signal ? ', not both' : ''}`;
      context.addIssue({ code: 'custom', path: ['signal'], message });
      return z.NEVER;
    }
    return { ...same, graceSeconds: grace, intervalSeconds: interval };
  },
);

export function toCheckpointFile({ graceSeconds, intervalSeconds, ...same }: CheckpointSpec): CheckpointFile {
  return {
    ...same,
    ...(graceSeconds !== DEFAULT_GRACE_SECONDS && { grace: exactDuration(graceSeconds) }),
    ...(intervalSeconds && { interval: exactDuration(intervalSeconds) }),
  };
}
