// What a task's job leaves behind, and what its state means in the words of TES.
import type { TesState } from '../../model/tes';
import type { JobRow } from '../../model/views';
import { batches, lines } from '../shell';

/** The job's only output: `executors`, `outputs`, `problems`, and the ends of each executor's streams. */
export const REPORT = 'tes';
export const TAIL_BYTES = 16_384;

/** The script's status when the fault is no executor's. An executor's own 125 becomes 1. */
export const SYSTEM_FAILURE = 125;

export interface ExecutorLog {
  start_time: string;
  end_time: string;
  exit_code: number;
  stdout?: string;
  stderr?: string;
}

export interface OutputLog {
  path: string;
  url: string;
  size_bytes: string;
}

/** Never PAUSED or PREEMPTED: common clients reject them, take the first for an end, or wait for ever on the second. */
export function stateOf({ state, cause, exitCode }: JobRow): TesState {
  switch (state) {
    case 'running':
    case 'suspended':
      return 'RUNNING';
    case 'succeeded':
      return 'COMPLETE';
    case 'cancelled':
      return 'CANCELED';
    case 'failed':
      return cause === 'exit' && exitCode !== SYSTEM_FAILURE ? 'EXECUTOR_ERROR' : 'SYSTEM_ERROR';
    default:
      return 'QUEUED';
  }
}

export const timeOf = (milliseconds: number): string => new Date(milliseconds).toISOString();

export function readExecutors(text: string): ExecutorLog[] {
  return lines(text).flatMap((line) => {
    const [, start, end, code] = /^(\d{1,11}) (\d{1,11}) (\d{1,3})$/.exec(line) ?? [];
    if (!code) return [];
    return { start_time: timeOf(Number(start) * 1000), end_time: timeOf(Number(end) * 1000), exit_code: Number(code) };
  });
}

export function readOutputs(text: string): OutputLog[] {
  return batches(text.split('\0').slice(0, -1), 3).flatMap(([path, url, size_bytes]) =>
    path && url && size_bytes ? { path, url, size_bytes } : [],
  );
}
