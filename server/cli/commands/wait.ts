import { invalid, messageOf } from '../../model/errors';
import { isFinal } from '../../model/states';
import { parseDuration } from '../../model/units';
import type { JobRow } from '../../model/views';
import { api, patiently } from '../client';
import { describeJob, stateText } from '../job-text';
import { type JsonOption, print, tell } from '../output';

const REPORT_SECONDS = 3;

export async function wait(id: string, options: JsonOption & { timeout?: string }): Promise<void> {
  await waitForEnd(
    id,
    options,
    options.timeout === undefined ? undefined : Date.now() + 1000 * seconds(options.timeout),
  );
}

function seconds(timeout: string): number {
  try {
    return parseDuration(timeout);
  } catch (error) {
    throw invalid('--timeout', messageOf(error));
  }
}

export async function waitForEnd(
  id: string,
  options: JsonOption,
  deadline: number = Number.POSITIVE_INFINITY,
): Promise<void> {
  let job: JobRow;
  let reported = '';
  for (;;) {
    const timeoutSeconds = Math.max(1, Math.min(REPORT_SECONDS, Math.ceil((deadline - Date.now()) / 1000)));
    job = await patiently(() => api.jobs.wait.query({ id, timeoutSeconds }));
    if (isFinal(job.state) || Date.now() >= deadline) break;
    const progress = `${id}: ${stateText(job)}${job.resource ? ` at ${job.resource}` : ''}`;
    if (progress !== reported) tell(progress);
    reported = progress;
  }
  if (!isFinal(job.state)) tell(`Gave up waiting for ${id}, which goes on.`);
  print(options, job, describeJob);
  if (job.state !== 'succeeded') process.exitCode = 1;
}
