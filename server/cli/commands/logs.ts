import { once } from 'node:events';
import { invalid } from '../../model/errors';
import { isFinal, type LogStream } from '../../model/states';
import { api, contentOf, patiently, send } from '../client';
import { type JsonOption, tell } from '../output';

interface Options extends JsonOption {
  stderr?: boolean;
  follow?: boolean;
  attempt?: number;
}

type Write = (chunk: Buffer) => unknown;

export async function logs(id: string, { stderr, follow, attempt, json }: Options): Promise<void> {
  if (follow && attempt) throw invalid('', 'give --follow or --attempt, not both');
  const stream: LogStream = stderr ? 'stderr' : 'stdout';
  const path = `/api/jobs/${encodeURIComponent(id)}/logs/${stream}`;
  const chunks: Buffer[] = [];
  const write: Write = json
    ? (chunk) => chunks.push(chunk)
    : (chunk) => process.stdout.write(chunk) || once(process.stdout, 'drain');

  if (follow) await followLog(id, path, write);
  else await copy(attempt ? `${path}?attempt=${attempt}` : path, write);
  if (json) console.log(JSON.stringify({ id, stream, text: Buffer.concat(chunks).toString() }));
}

async function copy(path: string, write: Write): Promise<void> {
  for await (const chunk of contentOf(await send(path))) await write(chunk);
}

async function followLog(id: string, path: string, write: Write): Promise<void> {
  let job = await api.jobs.status.query({ id });
  if (job.isArray)
    throw invalid(
      '',
      job.isWorkflow
        ? `${id} is a workflow: follow one of its tasks, as ${id}.NAME`
        : `${id} is an array: follow one of its jobs, such as ${id}.1`,
    );
  let attempt = Math.max(1, job.attemptCount);
  let offset = 0;
  const counting: Write = (chunk) => {
    offset += chunk.length;
    return write(chunk);
  };
  // The state is read before the log, so that the last read of an attempt comes after its end.
  for (;;) {
    if (job.attemptCount) await patiently(() => copy(`${path}?attempt=${attempt}&offset=${offset}`, counting));
    if (job.attemptCount > attempt) {
      // After a checkpoint, the next attempt's log begins with this one's.
      const attempts = await patiently(() => api.jobs.attempts.query({ id }));
      const { outcome, startedAt } = attempts.find(({ number }) => number === attempt) ?? {};
      if (startedAt && outcome?.cause !== 'checkpointed') offset = 0;
      tell(`Attempt ${++attempt}:`);
    } else if (isFinal(job.state)) return;
    else job = await patiently(() => api.jobs.wait.query({ id, timeoutSeconds: 1 }));
  }
}
