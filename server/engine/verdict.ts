// How an attempt ended, from the scheduler's word and the wrapper's marks together.
import { constants } from 'node:os';
import type { JobSpec } from '../model/job';
import { CLAIM_TAKEN, type Marks, type NativeStatus } from '../model/native';
import { isPattern } from '../model/paths';
import type { Cause, Outcome } from '../model/states';
import { formatDuration, formatSize } from '../model/units';
import type { Stop } from '../store/records';

/** A shared file system may show a mark this late. */
const LOST_MILLISECONDS = 120_000;
/** Accounting, which alone knows why a job was killed, may be written this late. */
const ACCOUNTING_MILLISECONDS = 20_000;

export interface Evidence {
  spec: JobSpec;
  status: Extract<NativeStatus, { state: 'ended' | 'gone' }>;
  /** Read after the status. */
  marks: Marks;
  hasStarted: boolean;
  /** From the first good query that showed the job out of the queue, to this one. */
  absentMilliseconds: number;
  /** Our own cancellation of it. */
  stop?: Stop;
}

function signalName(signal: number): string {
  return Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] ?? `signal ${signal}`;
}

/** Undefined while the evidence allows no conclusion. */
export function judge({
  spec,
  status,
  marks: { exit },
  hasStarted,
  absentMilliseconds,
  stop,
}: Evidence): Outcome | undefined {
  const ended = status.state === 'ended' ? status : undefined;
  const facts = { exitCode: exit?.code, signal: exit?.signal, usage: ended?.usage };
  // What a command exits with after it was told to stop is not its result.
  const imposed = (cause: Cause, message: string): Outcome => ({
    ...facts,
    exitCode: undefined,
    cause,
    message: ended?.message ? `${message} The scheduler says: ${ended.message}` : message,
  });
  const killed = (signal: number): Outcome => ({ ...imposed('signal', `Killed by ${signalName(signal)}.`), signal });

  const isCancelled = stop ? stop.outcome.cause === 'cancelled' : ended?.verdict === 'cancelled';
  if (exit?.interruption === 'checkpointed' && !isCancelled) {
    const reason = ended?.verdict === 'preempted' ? 'Pre-empted by the scheduler.' : 'Its time limit was near.';
    return { usage: ended?.usage, cause: 'checkpointed', message: stop?.outcome.message ?? reason };
  }
  const hadEnded =
    exit && !exit.interruption && stop && (isCancelled || stop.next) && exit.at < (stop.until ?? stop.at);
  // One listing can miss a job that the cancellation has not reached.
  if (stop && !ended && !exit && !absentMilliseconds) return undefined;
  const verdict = ended?.verdict;
  // If the cancellation found it in the queue, the scheduler's word on how it ended is gone.
  if (stop && (!hadEnded || verdict === 'cancelled')) return { ...facts, exitCode: undefined, ...stop.outcome };

  if (verdict === 'walltime' || exit?.interruption === 'walltime') {
    return imposed(
      'walltime',
      `Ran past its time limit${spec.timeSeconds ? ` of ${formatDuration(spec.timeSeconds)}` : ''}.`,
    );
  }
  if (verdict === 'memory' || exit?.interruption === 'memory') {
    return imposed(
      'memory',
      `Used more memory than it may${spec.memoryBytes ? ` (${formatSize(spec.memoryBytes)})` : ''}.`,
    );
  }
  if (verdict === 'preempted') return imposed('preempted', 'Pre-empted by the scheduler.');
  if (verdict === 'nodeFailure') return imposed('nodeFailure', 'Its node failed.');
  if (verdict === 'cancelled') return imposed('cancelled', 'Cancelled at the resource.');
  if (exit?.setupError) return { ...facts, cause: 'siteError', message: `Could not start: ${exit.setupError}` };
  if (exit?.code !== undefined && !exit.interruption && verdict !== 'siteError') {
    return exit.code
      ? { ...facts, cause: 'exit', message: `Exited with status ${exit.code}.` }
      : { ...facts, cause: 'success', message: 'Exited with status 0.' };
  }
  if (verdict === 'siteError') return imposed('siteError', 'The resource could not run it.');
  if (ended?.exitCode === CLAIM_TAKEN) return imposed('preempted', 'The scheduler stopped it and queued it again.');
  if (exit) {
    if (!ended && absentMilliseconds < ACCOUNTING_MILLISECONDS) return undefined;
    return exit.signal ? killed(exit.signal) : imposed('signal', 'Stopped by a signal from outside.');
  }
  if (ended?.signal) return killed(ended.signal);
  if (absentMilliseconds < LOST_MILLISECONDS) return undefined;
  if (ended?.exitCode && !hasStarted) {
    return imposed(
      'siteError',
      `Ended with status ${ended.exitCode} before it began. Can the nodes see the work directory?`,
    );
  }
  return imposed('lost', 'It left the queue without an exit status.');
}

/** A success counts only with every output that is named in full. */
export function requireOutputs(outcome: Outcome, unmatched: string[]): Outcome {
  const missing = unmatched.filter((path) => !isPattern(path));
  if (outcome.cause !== 'success' || !missing.length) return outcome;
  const message = `Exited with status 0, but did not write ${missing.map((path) => `"${path}"`).join(', ')}.`;
  return { ...outcome, cause: 'missingOutput', message };
}
