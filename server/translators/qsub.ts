// What PBS, Torque and Grid Engine have in common: all three descend from POSIX's qsub, qstat and qdel.
import { arrayIndices, arraySize, type JobArray } from '../model/array';
import type { JobSpec } from '../model/job';
import type { SubmitResult } from '../model/native';
import { GiB, MiB } from '../model/units';
import { nativeName } from './directives';
import { batches, lines, quote, quoteAll, siteWords } from './shell';
import type { Conversation, Reply } from './translator';

export type Placement = Pick<JobSpec, 'partition' | 'account'>;

/** Keeps the lines of the output that match, and the command's own exit status. */
export function filtered(command: string, pattern: string): string {
  return `out=$(${command}); status=$?; printf '%s\\n' "$out" | grep -E ${quote(pattern)}; exit $status`;
}

/** The lines that are not among the expected ones. */
export function complaints(text: string, expected: RegExp): string[] {
  return lines(text).filter((line) => !expected.test(line));
}

/** The job, unless its name shows that its id has gone to another. Torque adds the index to the name of an array's job. */
export function ifNamedFor<Key extends string, Job extends Partial<Record<Key, string>>>(
  token: string,
  job: Job | undefined,
  key: Key,
): Job | undefined {
  return job?.[key]?.startsWith(nativeName(token)) === false ? undefined : job;
}

/** A job starts with a bare PATH, but the programs that it needs were looked for on qsub's, which this variable holds. */
export const keepPath = (variable: string): string => `export PATH="\${${variable}:+$${variable}:}$PATH"`;

export interface Control {
  /** What the commands say of a success, or of a job that has already ended. */
  harmless: RegExp;
  idsPerCall: number;
  /** Whether a failure without a word also means that the job has ended. */
  failsSilently?: boolean;
}

/**
 * Runs qdel, qhold or qrls. They exit non-zero for a job that has ended, so their words decide. A job that is named by
 * several words gets a call of its own.
 */
export function* control(command: string, jobs: (string | string[])[], style: Control): Conversation<void> {
  for (const batch of batches(jobs)) {
    const ids = batch.filter((job) => typeof job === 'string');
    const calls = [...batches(ids, style.idsPerCall), ...batch.filter((job) => typeof job !== 'string')].map(
      (words) => `${command} ${quoteAll(words)} || status=$?`,
    );
    const reply = yield `status=0\n${calls.join('\n')}\nexit $status`;
    if (reply.status === 0) continue;
    const said = `${reply.stderr}\n${reply.stdout}`.trim();
    const problems = complaints(said, style.harmless);
    if (problems.length || !(said || style.failsSilently))
      throw new Error(siteWords({ ...reply, stderr: problems.join('\n') }));
  }
}

/** Joins the ids of neighbouring jobs of an array. `parts` captures what is before, in and after an id's index. */
export function joinRanges(ids: string[], parts: RegExp): string[] {
  const all = new Set(ids);
  return [...all].flatMap((id) => {
    const [, before, index, after = ''] = parts.exec(id) ?? [];
    if (!index) return [id];
    const first = Number(index);
    if (all.has(`${before}${first - 1}${after}`)) return [];
    let last = first;
    while (all.has(`${before}${last + 1}${after}`)) last++;
    return [last > first ? `${before}${first}-${last}${after}` : id];
  });
}

export interface Refusals {
  /** Matches the words in which qsub gives its reason. */
  reason: RegExp;
  /** The request or the answer may have been lost on the way. */
  unknown: RegExp;
  busy: RegExp;
}

/** What a qsub that printed no id has proved. */
export function refusalOf(reply: Reply, patterns: Refusals): SubmitResult {
  const said = lines(`${reply.stderr}\n${reply.stdout}`);
  const reason = said.flatMap((line) => patterns.reason.exec(line) ?? []).join(' ');
  const isAnswer = reply.status !== 0 && reason && !said.some((line) => patterns.unknown.test(line));
  if (!isAnswer) throw new Error(siteWords(reply));
  return { result: patterns.busy.test(reason) ? 'busy' : 'rejected', reason };
}

/** A shell's 128 + n and PBS's 256 + n both mean signal n: the wrapper never exits with either. */
export function exitOf(status: number): { exitCode: number } | { signal: number } {
  return status > 128 && status % 128 ? { signal: status % 128 } : { exitCode: status };
}

/** `HH:MM:SS`, however many hours. */
export function clock(seconds: number): string {
  return [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60]
    .map((part) => `${part}`.padStart(2, '0'))
    .join(':');
}

/** Reads `[[H:]M:]S`. */
export function secondsOf(time: string | undefined): number | undefined {
  if (!time || !/^[\d.:]+$/.test(time)) return undefined;
  return time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

/** Such as `512M` or `8G`, rounded up. */
export function wholeSize(bytes: number): string {
  return bytes % GiB ? `${Math.ceil(bytes / MiB)}M` : `${bytes / GiB}G`;
}

/** The user's name for a job, in the characters that all three take. */
export function plainName(name: string, illegal: RegExp): string {
  const plain = name.replace(/[^\w.+-]+/g, '_');
  return illegal.test(plain) ? `job-${plain}` : plain;
}

/** An array that a system cannot number as the user did: it counts from 1, and this shell word gives the user's index. */
export function renumbered(array: JobArray, position: string): { range: string; index: string } {
  const [only, ...others] = array.ranges;
  const index =
    only && !others.length
      ? `$((${only.first} + (${position} - 1) * ${only.step}))`
      : `$(set -- ${arrayIndices(array).join(' ')}; shift $((${position} - 1)); echo "$1")`;
  return { range: `1-${arraySize(array)}`, index };
}
