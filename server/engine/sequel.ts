// Whether a job gets another attempt, and on what terms.
import { type JobSpec, type Overrides, overlay, withOverrides } from '../model/job';
import { LIMITS } from '../model/limits';
import type { Outcome } from '../model/states';
import { formatDuration, formatSize, MiB } from '../model/units';
import type { Progress } from '../store/records';

/** Attempts that cost no retry still end somewhere. */
const MOST_RERUNS = 100;
const MOST_DEPARTURES = 10_000;
const MOST_WITHDRAWALS = 20;
const DEFAULT_ESCALATIONS = 2;

export interface Ending {
  outcome: Outcome;
  /** As submitted. */
  spec: JobSpec;
  progress: Progress;
  resource: string;
  partition: string;
  hasStarted: boolean;
  /** Whether any resource could ever run the job on these terms. */
  couldRun(progress: Progress): boolean;
}

/** With `again`, the job is queued on those terms. The note follows the outcome's message. */
export interface Sequel {
  again?: Progress;
  note?: string;
}

export function sequelOf(ending: Ending): Sequel {
  const { outcome, spec, hasStarted, resource, partition } = ending;
  const { stop, suspension, left, ...progress } = ending.progress;
  const { reruns = 0, departures = 0, moves = 0, avoid = [] } = progress;
  const mayRepeat = spec.rerun || !hasStarted;
  if (stop?.outcome.cause === 'cancelled') return {};

  switch (outcome.cause) {
    case 'success':
    case 'cancelled':
    case 'predecessor':
      return {};
    case 'withdrawn':
      if (moves >= MOST_WITHDRAWALS) return { note: `Given up after ${moves} withdrawals.` };
      return { again: { ...progress, moves: moves + 1 } };
    case 'checkpointed':
      if (departures >= MOST_DEPARTURES) return { note: `Given up after ${departures} checkpoints.` };
      return {
        again: evicted(ending, { ...progress, departures: departures + 1 }),
        note: 'It goes on from its checkpoint.',
      };
    case 'preempted':
    case 'nodeFailure':
    case 'lost':
      if (!mayRepeat) return { note: 'The job says that it must not be rerun.' };
      if (reruns >= MOST_RERUNS) return { note: `Given up after ${reruns} reruns.` };
      return {
        again: evicted(ending, { ...progress, reruns: reruns + 1 }),
        note: 'Queued again, at no cost to its retries.',
      };
    case 'rejected':
    case 'siteError': {
      const again = {
        ...progress,
        avoid: [...avoid, outcome.cause === 'rejected' ? `${resource}/${partition}` : resource],
      };
      if (mayRepeat && ending.couldRun(again)) return { again, note: 'Queued again for another place.' };
      return retry(ending, { ...progress, avoid: [] });
    }
    default:
      return retry(ending, progress);
  }
}

/** A job that can run nowhere else may go back at once. */
function evicted({ progress: { stop }, resource, couldRun }: Ending, progress: Progress): Progress {
  if (stop?.next === 'hold') return { ...progress, hold: true };
  if (stop?.next !== 'migrate') return progress;
  const away = { ...progress, left: { resource, at: Date.now() } };
  return couldRun(away) ? away : progress;
}

function retry({ outcome, spec, couldRun }: Ending, progress: Progress): Sequel {
  const failures = (progress.failures ?? 0) + 1;
  const grown = escalate(withOverrides(spec, progress.overrides), outcome);
  const retries = spec.retries || (grown ? DEFAULT_ESCALATIONS : 0);
  if (failures > retries) return {};
  const again = {
    ...progress,
    failures,
    overrides: grown ? overlay(progress.overrides ?? {}, grown.overrides) : progress.overrides,
  };
  if (grown && !couldRun(again)) return { note: `No resource could give it ${grown.text}.` };
  return { again, note: `Queued for retry ${failures} of ${retries}${grown ? `, with ${grown.text}` : ''}.` };
}

function escalate(spec: JobSpec, { cause }: Outcome): { overrides: Overrides; text: string } | undefined {
  const { memoryBytes, memoryPerCpuBytes, timeSeconds, escalate: { memory, time } = {} } = spec;
  if (cause === 'walltime' && time && timeSeconds) {
    const longer = Math.min(Math.ceil(timeSeconds * time), LIMITS.timeSeconds);
    return { overrides: { memoryBytes, memoryPerCpuBytes, timeSeconds: longer }, text: formatDuration(longer) };
  }
  if (cause !== 'memory' || !memory) return undefined;
  const more = Math.min(Math.ceil(((memoryBytes ?? memoryPerCpuBytes ?? 0) * memory) / MiB) * MiB, LIMITS.sizeBytes);
  return memoryBytes
    ? { overrides: { memoryBytes: more, timeSeconds }, text: formatSize(more) }
    : { overrides: { memoryPerCpuBytes: more, timeSeconds }, text: `${formatSize(more)} per cpu` };
}
