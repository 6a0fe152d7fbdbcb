// Plays a translator's conversations without a site: against a real shell, or against recorded replies.
import { spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { validate } from '../../server/model/fields';
import { jobId } from '../../server/model/ids';
import type { JobSpec, StoredFile } from '../../server/model/job';
import { type JobFile, jobFile } from '../../server/model/job-file';
import {
  inputDirectory,
  type Launch,
  launchDirectory,
  type Task,
  taskDirectory,
  tasksOf,
} from '../../server/model/launch';
import type { Conversation, Reply, Translator } from '../../server/translators/translator';

export type Shell = (text: string) => Reply;

/** `prefix` is a command that runs its arguments, such as runuser. */
export function shell(setup = '', prefix: string[] = []): Shell {
  const [program = '', ...words] = [...prefix, 'sh'];
  return (text) => {
    const input = `${setup}\nexport LC_ALL=C\n(\n${text}\n) </dev/null`;
    const { status, stdout, stderr } = spawnSync(program, words, { input, encoding: 'utf8', maxBuffer: 2 ** 26 });
    return { status: status ?? 255, stdout, stderr };
  };
}

export function converse<Result>(conversation: Conversation<Result>, run: Shell = shell()): Result {
  let turn = conversation.next();
  while (!turn.done) turn = conversation.next(run(turn.value));
  return turn.value;
}

/** Text stands for the standard output of a command that succeeded. */
export function replay<Result>(conversation: Conversation<Result>, ...replies: (string | Partial<Reply>)[]): Result {
  return converse(conversation, (text) => {
    const reply = replies.shift();
    if (reply === undefined) throw new TypeError(`no reply is left for ${text}`);
    return { status: 0, stdout: '', stderr: '', ...(typeof reply === 'string' ? { stdout: reply } : reply) };
  });
}

export const specOf = (file: JobFile): JobSpec => validate(jobFile, file);

export function launchOf(workdir: string, file: JobFile, rest: Partial<Launch> & { indices?: number[] } = {}): Launch {
  const jobs = (rest.indices ?? [undefined]).map((index) => ({ id: jobId(41, index), index }));
  const token = randomBytes(6).toString('hex');
  return { token, workdir, submission: 41, spec: specOf(file), inputs: [], jobs, partition: '', settings: {}, ...rest };
}

export { tasksOf };

export function addInput(workdir: string, path: string, content: string | Buffer, executable = false): StoredFile {
  const hash = createHash('sha256').update(content).digest('hex');
  mkdirSync(inputDirectory(workdir), { recursive: true });
  writeFileSync(`${inputDirectory(workdir)}/${hash}`, content);
  return { path, hash, size: Buffer.byteLength(content), executable };
}

/** Does what a site does before it submits. */
export function stage(translator: Pick<Translator, 'files'>, launch: Launch): Task[] {
  const tasks = tasksOf(launch);
  for (const directory of [inputDirectory(launch.workdir), ...tasks.map(taskDirectory)]) {
    mkdirSync(directory, { recursive: true });
  }
  for (const [name, text] of Object.entries(translator.files(launch))) {
    writeFileSync(`${launchDirectory(launch)}/${name}`, text);
  }
  return tasks;
}

export const fileOf = (task: Task, name: string): string => readFileSync(`${taskDirectory(task)}/${name}`, 'utf8');
