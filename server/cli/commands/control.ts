import type { AlterationFile } from '../../model/alteration';
import { invalid } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { counted } from '../../model/units';
import type { Controlled } from '../../model/views';
import { api } from '../client';
import { readUserFile } from '../files';
import { flagFor } from '../job-flags';
import { type JsonOption, print, tell } from '../output';

export async function cancel(ids: string[], options: JsonOption): Promise<void> {
  report('Cancelled', await api.jobs.cancel.mutate({ ids }), options);
}

export async function hold(ids: string[], options: JsonOption): Promise<void> {
  report('Held', await api.jobs.hold.mutate({ ids }), options);
}

export async function release(ids: string[], options: JsonOption): Promise<void> {
  report('Released', await api.jobs.release.mutate({ ids }), options);
}

export async function alter(ids: string[], options: JsonOption & AlterationFile): Promise<void> {
  const { priority, queue, resource, requirements, cpus, memory, time } = options;
  const changes = { priority, queue, resource, requirements, cpus, memory, time };
  report('Changed', await api.jobs.alter.mutate({ ids, changes }), options);
}

export async function top(ids: string[], options: JsonOption): Promise<void> {
  report('Moved up', await api.jobs.top.mutate({ ids }), options);
}

export async function suspend(ids: string[], options: JsonOption): Promise<void> {
  report('Suspending', await api.jobs.suspend.mutate({ ids }), options);
}

export async function resume(ids: string[], options: JsonOption): Promise<void> {
  report('Resuming', await api.jobs.resume.mutate({ ids }), options);
}

export async function migrate(ids: string[], options: JsonOption): Promise<void> {
  report('Migrating', await api.jobs.migrate.mutate({ ids }), options);
}

interface RetryOptions extends JsonOption {
  failed?: boolean;
  memory?: string;
  time?: string;
  file?: string;
}

export async function retry(ids: string[], options: RetryOptions): Promise<void> {
  const { failed, memory, time, file } = options;
  if (file) return report('Requeued', await correct(ids, file, options), options);
  report('Requeued', await api.jobs.retry.mutate({ ids, failed, memory, time }), options);
}

async function correct(
  [id, other]: string[],
  file: string,
  { failed, memory, time }: RetryOptions,
): Promise<Controlled> {
  if (!id || other || failed) throw invalid('--file', 'takes one workflow, and cannot go with --failed');
  const { sendWorkflow } = await import('../workflow-source');
  const text = await readUserFile(file, LIMITS.workflowBytes);
  const { flags: earlier } = await api.workflows.source.query({ id });
  const given = { ...(memory && { memory, memoryPerCpu: undefined }), ...(time && { time }) };
  const kept = Object.keys(earlier).filter((key) => !(key in given));
  if (kept.length) tell(`As at the submission, these override the file: ${kept.map(flagFor).sort().join(', ')}.`);
  return sendWorkflow(file, text, { ...earlier, ...given }, (source) =>
    api.workflows.correct.mutate({ id, ...source }),
  );
}

function report(verb: string, result: Controlled, options: JsonOption): void {
  for (const { id, reason } of result.skipped) tell(`${id}: ${reason}`);
  if (result.count && !result.applied) tell('The engine is away, and will carry this out on its return.');
  print(options, result, ({ count }) => (count ? `${verb} ${counted(count, 'job')}.` : ''));
  if (result.skipped.length) process.exitCode = 1;
}
