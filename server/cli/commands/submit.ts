import { randomUUID } from 'node:crypto';
import { basename, dirname, resolve } from 'node:path';
import { exactMoment } from '../../model/calendar';
import { isWorkflowText } from '../../model/formats';
import type { StoredFile } from '../../model/job';
import type { JobFile } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import type { Submitted } from '../../model/views';
import { api, patiently } from '../client';
import type { JobFlags } from '../job-flags';
import { isDocument, readJob, specOf } from '../job-source';
import { type JsonOption, print, tell } from '../output';
import { located } from '../problems';
import { readSource } from '../request-source';
import { waitForEnd } from './wait';

export interface SubmitOptions extends JsonOption {
  wait?: boolean;
  key?: string;
  data?: string;
}

interface Terms {
  idempotencyKey: string;
  requireRunnable?: boolean;
}

export async function submit(
  file: string,
  { wait, key, json, data, ...flags }: SubmitOptions & JobFlags,
): Promise<void> {
  const { text } = await readSource(file, LIMITS.workflowBytes);
  const isWorkflow = !flags.from && isWorkflowText(text) && (await isDocument(file, text));
  await submitting({ wait, key, json }, (terms) => (isWorkflow ? submitWorkflow : submitJob)(file, text, flags, terms));
}

/** Sends it on the terms that the options set, and prints its id or waits for its end. */
export async function submitting(
  { wait, key, json }: SubmitOptions,
  send: (terms: Terms) => Promise<Submitted>,
): Promise<void> {
  const submitted = await send({ idempotencyKey: key ?? randomUUID(), requireRunnable: wait });
  if (submitted.warning) tell(`Warning: ${submitted.warning}`);
  if (!wait) return print({ json }, submitted, ({ id }) => id);
  tell(`Submitted ${submitted.id}.`);
  await waitForEnd(submitted.id, { json });
}

async function submitJob(file: string, text: string, flags: JobFlags, terms: Terms): Promise<Submitted> {
  const { job, locate } = await readJob(file, text, flags);
  if (file !== '-') job.name ??= basename(file).slice(0, LIMITS.nameLength);
  return located(locate, async () => {
    const settled = await settle(job, dirname(resolve(file)));
    return patiently(() => api.jobs.submit.mutate({ ...settled, ...terms })).catch(async (error: unknown) => {
      // A fault in the file is bad input, also where no server is there to say so.
      await specOf(job);
      throw error;
    });
  });
}

/** Settles what only this machine knows: its files and its time zone. */
async function settle(job: JobFile, base: string): Promise<{ job: JobFile; inputs: StoredFile[] }> {
  if (!job.inputs && !job.deadline && !job.reduce) return { job, inputs: [] };
  const spec = await specOf(job);
  const { inputs, deadline } = spec.reduce ?? spec;
  const settled = { deadline: deadline && exactMoment(deadline) };
  return {
    job: job.reduce ? { ...job, reduce: { ...job.reduce, ...settled } } : { ...job, ...settled },
    inputs: inputs.length ? await sendInputs(inputs, base) : [],
  };
}

async function submitWorkflow(file: string, text: string, flags: JobFlags, terms: Terms): Promise<Submitted> {
  const { sendWorkflow } = await import('../workflow-source');
  return sendWorkflow(file, text, flags, (source) =>
    patiently(() => api.workflows.submit.mutate({ ...source, ...terms })),
  );
}

export async function sendInputs(inputs: string[], base: string): Promise<StoredFile[]> {
  const [{ findInputs }, { upload }] = await Promise.all([import('../inputs'), import('../upload')]);
  return upload(await findInputs(inputs, base));
}
