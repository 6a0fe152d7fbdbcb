// Records what an agent says of its attempts.

import { createHash } from 'node:crypto';
import type { Held, Report } from '../../model/agent';
import type { Outcome } from '../../model/states';
import type { AttemptRecord, Stop } from '../../store/records';
import { hasNewCheckpoint, keepCheckpoint, noteVitals } from '../checkpoints';
import type { Context } from '../context';
import { withLeftovers } from '../leftovers';
import { judge, requireOutputs } from '../verdict';

/** Where and when an agent speaks. Adding `skew` turns its times into ours. */
export interface Speaker {
  host: string | undefined;
  skew: number;
}

export function noteHeld(context: Context, attempt: AttemptRecord, held: Held, { host, skew }: Speaker): void {
  const { attempts } = context;
  if (!attempt.nativeId) attempts.accept(attempt, attempt.id, false);
  if (held.startedAt === undefined) return;
  attempts.run(
    attempt,
    held.isSuspendedByOwner || held.isPausedByUser ? 'suspended' : 'running',
    host,
    Math.round(held.startedAt + skew),
  );
  if (!held.isPausedByUser)
    attempts.note(attempt, held.isSuspendedByOwner ? "Suspended by the machine's owner." : undefined);
  if (held.vitals) noteVitals(context, attempt, held.vitals);
  const { checkpoint } = held;
  if (checkpoint && attempt.launch.spec.checkpoint && hasNewCheckpoint(attempt, checkpoint.number)) {
    keepCheckpoint(context, attempt, checkpoint, checkpoint.number);
  }
}

export function noteReport(context: Context, attempt: AttemptRecord, report: Report, speaker: Speaker): void {
  const { attempts, journal } = context;
  if (report.startedAt === undefined) {
    const refusal: Outcome = report.imposed ?? { cause: 'withdrawn', message: 'The machine gave it back.' };
    attempts.drop(attempt, attempt.job.progress.stop?.outcome ?? refusal);
    return;
  }
  noteHeld(context, attempt, report, speaker);
  const exit = report.exit && { ...report.exit, at: Math.round(report.exit.at + speaker.skew) };
  const imposed: Stop | undefined = report.imposed && { outcome: report.imposed, unlessStarted: false, at: Date.now() };
  // The agent has seen all the job's processes end, so there is no more evidence to wait for.
  const outcome = judge({
    spec: attempt.launch.spec,
    status: { state: 'ended', verdict: 'finished', signal: exit ? undefined : 9 },
    marks: { exit },
    hasStarted: true,
    absentMilliseconds: Infinity,
    stop: attempt.job.progress.stop ?? imposed,
  }) as Outcome;
  const unmatched = attempt.launch.spec.outputs.filter((pattern) => report.unmatched.includes(pattern));
  const place = [report.directory ?? '', attempt.launch.resource] as const;
  attempts.finish(
    attempt,
    withLeftovers(requireOutputs(outcome, unmatched), report, ...place, context.files.limits),
    exit?.at,
  );
  for (const [path, log] of Object.entries(report.logs)) {
    const file = 'base64' in log ? inline(log.base64) : log;
    journal.file(attempt, 'log', { ...file, path, executable: false });
  }
  const outputs = new Map(report.outputs.map((output) => [output.path, output]));
  for (const output of outputs.values()) journal.file(attempt, 'output', output);
  attempt.outputs = Array.from(outputs.values(), ({ receipt, ...file }) => file);
  attempts.close(attempt);
}

function inline(content: string): { hash: string; size: number; content: string } {
  const bytes = Buffer.from(content, 'base64');
  return { hash: createHash('sha256').update(bytes).digest('hex'), size: bytes.length, content };
}
