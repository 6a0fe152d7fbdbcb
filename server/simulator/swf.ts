// The Standard Workload Format: comments that begin with a semicolon, and a line of 18 numbers for each job.
import { invalid } from '../model/errors';
import { LIMITS } from '../model/limits';
import type { Trace, TraceJob } from './types';

const FIELDS = 18;
const FIELD = { id: 0, submit: 1, wait: 2, run: 3, allocated: 4, requested: 7, estimate: 8, user: 11 };
const [SPACE, MINUS, ZERO, SEMICOLON] = [...' -0;'].map((mark) => mark.charCodeAt(0)) as [
  number,
  number,
  number,
  number,
];
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

function refuse(line: number | undefined, message: string): never {
  throw invalid('', message, { line });
}

/** Fills `fields` and returns their count. Splitting each line would take longer than the whole simulation. */
function readNumbers(text: string, from: number, to: number, fields: Float64Array, line: number): number {
  let count = 0;
  for (let at = from; at < to; at++) {
    let code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    if (code === SEMICOLON) break;
    const start = at;
    const sign = code === MINUS ? -1 : 1;
    if (sign < 0) code = text.charCodeAt(++at);
    let value = code > SPACE ? 0 : Number.NaN;
    for (; code > SPACE; code = text.charCodeAt(++at)) {
      value = code >= ZERO && code <= ZERO + 9 ? value * 10 + code - ZERO : Number.NaN;
    }
    value = value < Number.MAX_SAFE_INTEGER ? sign * value : readDecimal(text.slice(start, at), count, line);
    fields[count++] = value;
  }
  return count;
}

function readDecimal(word: string, field: number, line: number): number {
  const value = NUMBER.test(word) ? Number(word) : Number.NaN;
  if (Math.abs(value) < Number.MAX_SAFE_INTEGER) return value;
  return refuse(line, `field ${field + 1} is ${JSON.stringify(word.slice(0, 40))}, which is not a usable number`);
}

function checkSeconds(seconds: number, line?: number): void {
  if (seconds <= LIMITS.traceSeconds) return;
  refuse(line, `the time ${seconds} is past the limit of ${LIMITS.traceSeconds} seconds`);
}

function jobOf(fields: Float64Array): TraceJob {
  const field = (index: number): number => fields[index] as number;
  return {
    id: field(FIELD.id),
    submit: field(FIELD.submit),
    width: field(FIELD.requested) > 0 ? field(FIELD.requested) : field(FIELD.allocated),
    estimate: field(FIELD.estimate),
    run: Math.min(field(FIELD.run), field(FIELD.estimate)),
    user: field(FIELD.user),
    loggedWait: field(FIELD.wait),
    loggedRun: field(FIELD.run),
  };
}

function reasonToSkip({ submit, loggedRun, estimate, width }: TraceJob, processors: number): string | undefined {
  if (submit < 0) return 'no submit time';
  if (loggedRun <= 0) return 'no run time';
  if (estimate <= 0) return 'no requested time';
  if (width <= 0) return 'no processor count';
  return width > processors ? 'more processors than the machine' : undefined;
}

/** `processors` stands in for the header's MaxProcs. */
export function readSwf(text: string, processors?: number): Trace {
  if (text.slice(0, 100).includes('\0')) refuse(undefined, 'it is not plain text. If it is UTF-16, save it as UTF-8');
  const header = new Map<string, string>();
  const all: TraceJob[] = [];
  const fields = new Float64Array(FIELDS);
  let ids: Set<number> | undefined;
  let line = 0;
  const lineEnd = text.includes('\n') ? '\n' : '\r';
  for (let from = 0; from < text.length; ) {
    const to = text.indexOf(lineEnd, from) + 1 || text.length;
    const count = readNumbers(text, from, to, fields, ++line);
    if (!count) {
      const [, key, value = ''] = /^\s*;\s*(\w+)\s*:(.*)/.exec(text.slice(from, to)) ?? [];
      if (key && !header.has(key.toLowerCase())) header.set(key.toLowerCase(), value.trim());
    } else if (count !== FIELDS) {
      refuse(line, `a job has ${FIELDS} fields, and this line has ${count}`);
    } else {
      const job = jobOf(fields);
      if (!Number.isInteger(job.width)) refuse(line, `${job.width} is no whole number of processors`);
      checkSeconds(Math.max(job.submit, job.loggedWait, job.loggedRun), line);
      // Rising numbers cannot repeat, so most traces need no set.
      if (!ids && job.id <= (all.at(-1)?.id ?? -Infinity)) ids = new Set(all.map(({ id }) => id));
      if (ids?.has(job.id)) refuse(line, `job ${job.id} is listed twice`);
      ids?.add(job.id);
      if (all.push(job) > LIMITS.traceJobs) refuse(line, `a trace may have ${LIMITS.traceJobs} jobs at most`);
    }
    from = to;
  }
  if (!all.length) refuse(undefined, 'there are no jobs in it');
  return traceOf(all, header, processors);
}

function traceOf(all: TraceJob[], header: Map<string, string>, given?: number): Trace {
  const positive = (key: string): number | undefined => {
    const text = header.get(key.toLowerCase());
    // A remark may follow the number.
    if (text && !/^[-+]?\d+(\.0*)?($|\s+\D|[(;])/.test(text))
      refuse(undefined, `${key} is ${JSON.stringify(text.slice(0, 40))}, which is not a plain whole number`);
    const value = Number.parseInt(text ?? '', 10);
    return value > 0 ? value : undefined;
  };
  const startTime = positive('UnixStartTime');
  checkSeconds(startTime ?? 0);
  const processors =
    given ??
    positive('MaxProcs') ??
    refuse(undefined, 'the size of the machine is not given: add a line such as "; MaxProcs: 128"');
  const skipped = new Map<string, number>();
  const jobs = all.filter((job) => {
    const reason = reasonToSkip(job, processors);
    if (reason) skipped.set(reason, (skipped.get(reason) ?? 0) + 1);
    return !reason;
  });
  const counts = Array.from(skipped, ([reason, count]) => ({ reason, count }));
  if (!jobs.length)
    refuse(undefined, `no job can be used: ${counts.map(({ reason, count }) => `${count} with ${reason}`).join(', ')}`);
  return {
    processors,
    jobs: jobs.sort((a, b) => a.submit - b.submit || a.id - b.id),
    startTime,
    timeZone: header.get('timezonestring') || undefined,
    skipped: counts,
  };
}

export function swfHeader({ processors, startTime, timeZone }: Omit<Trace, 'jobs' | 'skipped'>, jobs: number): string {
  const header = {
    Version: '2.2',
    MaxJobs: jobs,
    MaxProcs: processors,
    UnixStartTime: startTime,
    TimeZoneString: timeZone,
  };
  return Object.entries(header)
    .map(([key, value]) => (value === undefined ? '' : `; ${key}: ${value}\n`))
    .join('');
}

export function swfLine({ id, submit, loggedWait, loggedRun, width, estimate, user }: Omit<TraceJob, 'run'>): string {
  return `${id} ${submit} ${loggedWait} ${loggedRun} ${width} -1 -1 ${width} ${estimate} -1 -1 ${user} -1 -1 -1 -1 -1 -1\n`;
}

export function writeSwf(trace: Omit<Trace, 'skipped'>): string {
  return swfHeader(trace, trace.jobs.length) + trace.jobs.map(swfLine).join('');
}
