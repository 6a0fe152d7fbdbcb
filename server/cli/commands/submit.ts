import { randomUUID } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import type { StoredFile } from '../../model/job';
import { api, patiently } from '../client';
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

export async function submit(file: string, { wait, key, json, data, ...flags }: Options): Promise<void> {
  const { job, spec, locate } = await readJob(file, flags);
  const idempotencyKey = key ?? randomUUID();
  const submitted = await located(locate, async () => {
    const inputs = spec.inputs.length ? await sendInputs(spec.inputs, dirname(resolve(file))) : [];
    return patiently(() => api.jobs.submit.mutate({ job, inputs, idempotencyKey, requireRunnable: wait }));
  });
  if (submitted.warning) tell(`Warning: ${submitted.warning}`);
  if (!wait) return print({ json }, submitted, ({ id }) => id);
  tell(`Submitted ${submitted.id}.`);
  await waitForEnd(submitted.id, { json });
}

async function sendInputs(inputs: string[], base: string): Promise<StoredFile[]> {
  const [{ findInputs }, { upload }] = await Promise.all([import('../inputs'), import('../upload')]);
  return upload(await findInputs(inputs, base));
}
