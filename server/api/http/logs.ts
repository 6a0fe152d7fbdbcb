// A log comes from the resource while its attempt is live, and from the file store afterwards.

import { Readable } from 'node:stream';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { isFinal, type LogStream } from '../../model/states';
import { MiB } from '../../model/units';
import { type LogSource, logSources } from '../../store/attempts';
import { checkpointOf } from '../../store/checkpoints';
import { fromResource, notFound } from '../errors';
import type { ReadPart } from '../log-search';
import { statusOf } from '../routers/job-queue';
import type { Call } from './route';
import { storedDownload } from './streams';

const LIVE_READ_BYTES = MiB;
const JOBS_PER_QUERY = 1000;

const logQuery = field.fields({
  attempt: field.wholeNumber(1, 1_000_000).optional(),
  offset: field
    .matching(/^-?\d{1,15}$/, 'a number of bytes')
    .transform(Number)
    .optional(),
  length: field.wholeNumber(0, Number.MAX_SAFE_INTEGER).optional(),
});

interface Log extends LogSource {
  stream: LogStream;
}

type Reader = Pick<Call, 'db' | 'engine' | 'files'>;

interface Excerpt {
  /** Where `content` starts. */
  offset: number;
  /** Of the whole log so far. */
  size: number;
  complete: boolean;
  content: AsyncIterable<Uint8Array>;
}

export async function logs(call: Call, id: string, stream: LogStream): Promise<Response> {
  const { attempt, offset = 0, length = Infinity } = field.validate(logQuery, call.query);
  const name = `${id}.${stream}`;
  // The state is read first: a job that had ended by then can have no attempt that is missed here.
  const row = await statusOf(call.db, call.viewer, id);
  if (row.isArray) {
    const [part] = Object.keys(call.query);
    if (part) throw invalid(part, `needs one job, as in ${id}.${row.isWorkflow ? 'TASK' : 'INDEX'}`);
    return storedDownload(name, arrayLogs(call, id, stream));
  }
  // Until a job has started again, its log is the one that its checkpoint came with.
  const left = row.startedAt === null ? await checkpointOf(call.db, id) : undefined;
  const [source] = await logSources(call.db, { id, stream, attempt: attempt ?? left?.attempt, limit: 1 });
  if (!source && attempt) throw notFound(`Job ${id} has no attempt ${attempt}.`);
  const part = source
    ? await excerpt(call, { ...source, stream }, offset, length)
    : { offset: 0, size: 0, complete: isFinal(row.state), content: Readable.from([]) };
  return storedDownload(name, part.content, {
    'x-log-attempt': String(source?.number ?? 0),
    'x-log-offset': String(part.offset),
    'x-log-size': String(part.size),
    'x-log-complete': String(part.complete),
  });
}

/** Reads parts of one attempt's log, wherever it is. */
export async function logReader(call: Reader, id: string, stream: LogStream, attempt?: number): Promise<ReadPart> {
  const [source] = await logSources(call.db, { id, stream, attempt, limit: 1 });
  if (source && source.job !== id) throw invalid('id', `must name one job, as in ${source.job}`);
  if (!source) throw notFound(attempt ? `Job ${id} has no attempt ${attempt}.` : `Job ${id} has no log yet.`);
  return async (offset, length) => {
    const { content, size } = await excerpt(call, { ...source, stream }, offset, length);
    return { bytes: Buffer.concat(await Readable.from(content).toArray()), size };
  };
}

async function* arrayLogs(call: Call, id: string, stream: LogStream): AsyncGenerator<Uint8Array> {
  let sources: LogSource[] = [];
  do {
    sources = await logSources(call.db, { id, stream, afterPosition: sources.at(-1)?.position, limit: JOBS_PER_QUERY });
    for (const source of sources) yield* (await excerpt(call, { ...source, stream }, 0, Infinity)).content;
  } while (sources.length === JOBS_PER_QUERY);
}

/** Ends where the log ended at the first read, however fast it grows. */
async function excerpt(call: Reader, log: Log, offset: number, length: number): Promise<Excerpt> {
  if (log.ended) return storedExcerpt(call, log, offset, length);
  const { attempt, stream } = log;
  const read = await fromResource(
    call.engine.readLog({ attempt, stream, offset, length: Math.min(length, LIVE_READ_BYTES) }),
  );
  if (!read) {
    const [now] = await logSources(call.db, { id: log.job, stream, attempt: log.number, limit: 1 });
    return storedExcerpt(call, { ...log, ...now }, offset, length);
  }
  const { size } = read;
  const start = startOf(offset, size);
  const end = Math.min(size, start + length);
  const first = Buffer.from(read.base64, 'base64').subarray(0, end - start);
  async function* content(): AsyncGenerator<Uint8Array> {
    if (!first.length) return;
    yield first;
    const next = start + first.length;
    if (next < end) yield* (await excerpt(call, log, next, end - next)).content;
  }
  return { offset: start, size, complete: false, content: content() };
}

function storedExcerpt({ files }: Reader, { stored, ended }: Log, offset: number, length: number): Excerpt {
  const size = stored?.size ?? 0;
  const start = startOf(offset, size);
  const range = { offset: start, length: Math.min(length, size - start) };
  return { offset: start, size, complete: ended, content: stored ? files.read(stored, range) : Readable.from([]) };
}

function startOf(offset: number, size: number): number {
  return offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
}
