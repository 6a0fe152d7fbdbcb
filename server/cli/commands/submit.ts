import { randomUUID } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import type { StoredFile } from '../../model/job';
import { LIMITS } from '../../model/limits';
import type { Submitted } from '../../model/views';
import { isWorkflowText } from '../../model/workflow-file';
import { api, patiently } from '../client';
import { readUserFile } from '../files';
import type { JobFlags } from '../job-flags';
import { readJob } from '../job-source';
import { type JsonOption, print, tell } from '../output';
import { located } from '../problems';
import { waitForEnd } from './wait';

interface Options extends JobFlags, JsonOption {
  wait?: boolean;
  key?: string;
  data?: string;
}

interface Terms {
  idempotencyKey: string;
  requireRunnable?: boolean;
}

export async function submit(file: string, { wait, key, json, data, ...flags }: Options): Promise<void> {
  const text = await readUserFile(file, LIMITS.workflowBytes);
  const { detectFormat } = await import('../../translators/read');
  const isWorkflow = !flags.from && isWorkflowText(text) && detectFormat(text, file) === 'document';
  const terms = { idempotencyKey: key ?? randomUUID(), requireRunnable: wait };
  const submitted = await (isWorkflow ? submitWorkflow : submitJob)(file, text, flags, terms);
  if (submitted.warning) tell(`Warning: ${submitted.warning}`);
  if (!wait) return print({ json }, submitted, ({ id }) => id);
  tell(`Submitted ${submitted.id}.`);
  await waitForEnd(submitted.id, { json });
}

async function submitJob(file: string, text: string, flags: JobFlags, terms: Terms): Promise<Submitted> {
  const { job, spec, locate } = await readJob(file, flags, text);
  return located(locate, async () => {
    const inputs = spec.inputs.length ? await sendInputs(spec.inputs, dirname(resolve(file))) : [];
    return patiently(() => api.jobs.submit.mutate({ job, inputs, ...terms }));
  });
}

async function submitWorkflow(file: string, text: string, flags: JobFlags, terms: Terms): Promise<Submitted> {
  const { sendWorkflow } = await import('../workflow-source');
  return sendWorkflow(file, text, flags, (source) =>
    patiently(() => api.workflows.submit.mutate({ ...source, ...terms })),
  );
}

async function sendInputs(inputs: string[], base: string): Promise<StoredFile[]> {
  const [{ findInputs }, { upload }] = await Promise.all([import('../inputs'), import('../upload')]);
  return upload(await findInputs(inputs, base));
}
