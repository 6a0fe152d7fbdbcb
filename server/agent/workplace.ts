// Everything that is done as the jobs' account. It is the executor that serves `local`, with the same files and marks.

import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { executor, signal } from '../executor';
import { claimSlots, startLine } from '../executor/starter';
import type { Claim, Uploaded } from '../model/agent';
import type { Need, StoredFile } from '../model/job';
import {
  inputDirectory,
  type Launch,
  launchDirectory,
  type SpentTask,
  type Task,
  taskDirectory,
} from '../model/launch';
import type { Marks, Order } from '../model/native';
import type { Gpu } from '../model/owner-policy';
import type { LogStream } from '../model/states';
import { probe } from '../sites/account';
import { fetchCheckpoint } from '../sites/files/checkpoint';
import { discard, prune, REMOVE } from '../sites/files/cleaning';
import { collect } from '../sites/files/collect';
import { Inputs } from '../sites/files/inputs';
import { keepOutputs } from '../sites/files/keep';
import { writeAndSubmit } from '../sites/files/launch';
import { readLog } from '../sites/files/log';
import { outputOf } from '../sites/shell/program';
import type { Route, ShellCommand } from '../sites/shell/route';
import { Shells } from '../sites/shell/shells';
import type { Collected, Files } from '../sites/site';
import { quote, quoteAll } from '../translators/shell';
import { instruct, readMarks } from '../translators/wrapper';
import { LINK_FROM_BYTES, RUN_FILE, SCRIPT_FILE } from '../translators/wrapper/run';
import type { Link } from './link';
import { Runners } from './runners';
import type { Sandbox } from './sandbox';

const PRUNE_EVERY_MILLISECONDS = 6 * 3600 * 1000;

/** The machine gives these out, whatever the job says. */
const GPU_VARIABLES = ['CUDA_VISIBLE_DEVICES', 'HIP_VISIBLE_DEVICES'];

export class Workplace {
  private readonly shells: Shells;
  /** Of its own, so that freezing a job never waits for other calls. */
  private readonly signalling: Shells;
  private readonly inputs: Inputs;
  private readonly runners: Runners;
  private readonly prunedAt = new Map<string, number>();

  constructor(
    route: Route,
    shell: ShellCommand,
    readonly root: string,
    private readonly sandbox: Sandbox | undefined,
  ) {
    this.shells = new Shells(route);
    this.signalling = new Shells(route);
    this.inputs = new Inputs(this.shells);
    this.runners = new Runners(shell);
  }

  /** The launch as it runs here. Each user has a work directory, so that not even cached inputs are shared. */
  localise({ launch, user }: Claim): Launch {
    const folder = createHash('sha256').update(user.id).digest('hex').slice(0, 16);
    const env = Object.fromEntries(Object.entries(launch.spec.env).filter(([name]) => !GPU_VARIABLES.includes(name)));
    return { ...launch, workdir: `${this.root}/${folder}`, spec: { ...launch.spec, env } };
  }

  async stage(launch: Launch, fetch: (hashes: string[]) => Promise<Readable>): Promise<void> {
    await this.pruneWhenDue(launch.workdir);
    await this.inputs.stage(launch, async (inputs, destination) =>
      pipeline(await fetch(inputs.map(({ hash }) => hash)), destination),
    );
    const written = await this.shells.converse('submit', writeAndSubmit({ ...executor, submit: claimSlots }, launch));
    if (written.result !== 'accepted') throw new Error(written.reason);
  }

  /** False if the job has left no exit mark, and so may still be running. */
  async run(task: Task, { inputs }: Launch, gpus: Gpu[]): Promise<boolean> {
    const visible = gpus.map(({ id }) => id).join(',');
    const variables = Object.fromEntries(GPU_VARIABLES.map((name) => [name, visible]));
    const [launch, cache] = [launchDirectory(task), inputDirectory(task.workdir)];
    // The cache itself is filled from outside the sandbox, so no job may leave a link in it.
    const linked = inputs.filter(({ size }) => size >= LINK_FROM_BYTES).map(({ hash }) => `${cache}/${hash}`);
    const enclosure = this.sandbox?.words({
      readable: [`${launch}/${RUN_FILE}`, `${launch}/${SCRIPT_FILE}`, cache],
      writable: [...linked, `${taskDirectory(task)}/work`],
      devices: gpus.flatMap(({ devices }) => devices),
    });
    return (await this.runners.run(startLine(task, { variables, enclosure: enclosure ?? [] }))) === '0';
  }

  async isRunning(task: Task): Promise<boolean> {
    const states = await this.shells.converse('look', executor.status([{ ...task, nativeId: task.id }], {}));
    return states.get(task.id)?.state === 'running';
  }

  marks(tasks: Task[]): Promise<Map<string, Marks>> {
    return this.shells.converse('look', readMarks(tasks));
  }

  /** With SIGTERM and a period of grace. */
  async stop(tasks: Task[]): Promise<void> {
    const submitted = tasks.map((task) => ({ ...task, nativeId: task.id }));
    await this.shells.converse('control', executor.cancel(submitted, {}));
  }

  instruct(tasks: Task[], order: Order): Promise<void> {
    return this.shells.converse('control', instruct(tasks, order));
  }

  sendCheckpoint(task: Task, link: Link): Promise<Uploaded | undefined> {
    return fetchCheckpoint(this.shells, task, (content) => link.upload(content));
  }

  signal(tasks: Task[], what: Parameters<typeof signal>[1]): Promise<void> {
    return this.signalling.converse('control', signal(tasks, what));
  }

  readLog(task: Task, stream: LogStream, offset: number, length: number): Promise<{ bytes: Buffer; size: number }> {
    return readLog(this.shells, task, stream, offset, length);
  }

  /** As a job would see the machine. */
  async probe(needs: Need[]): Promise<boolean[]> {
    const conversation = probe(needs);
    let step = conversation.next();
    while (!step.done) step = conversation.next(await this.shells.run('look', { script: this.enclosed(step.value) }));
    return step.value;
  }

  collect(
    tasks: Task[],
    patterns: string[],
    files: Pick<Files, 'save' | 'limits'>,
    inputs: StoredFile[],
  ): Promise<Map<string, Collected>> {
    return collect(this.shells, tasks, patterns, files, inputs);
  }

  /** What cannot be kept is fetched from the server when it is wanted. */
  async keep(results: Parameters<typeof keepOutputs>[0]): Promise<void> {
    if (results.length) await Promise.allSettled([this.shells.converse('transfer', keepOutputs(results))]);
  }

  async remove(paths: string[]): Promise<void> {
    await this.must('cannot remove what the jobs left', `${REMOVE}\nremove ${quoteAll(paths)}`);
  }

  /** Leaves what `keepAllBut` does not name, until it is pruned. */
  discard(tasks: SpentTask[]): Promise<void> {
    return this.shells.converse('transfer', discard(tasks));
  }

  /** Throws unless jobs can start. */
  async prepare(): Promise<void> {
    await this.shells.converse('control', executor.survey({}));
    await this.must(`Jobs cannot use ${this.root}`, `cd ${quote(this.root)} && [ -O . ] && chmod 700 .`);
    void this.pruneAll();
    if (!this.sandbox) return;
    const trial = `${this.sandbox.preparation} && ${this.enclosed(':')}`;
    await this.must('Cannot make a sandbox (is bubblewrap installed?)', trial);
  }

  private enclosed(script: string): string {
    return this.sandbox ? `${quoteAll(this.sandbox.words())} sh -c ${quote(script)}` : script;
  }

  private async must(failure: string, script: string): Promise<void> {
    outputOf(await this.shells.run('transfer', { script }), failure);
  }

  /** Also for users who send no more jobs. The next round removes what this one could not. */
  private async pruneAll(): Promise<void> {
    setTimeout(() => this.pruneAll(), PRUNE_EVERY_MILLISECONDS).unref();
    const script = `cd ${quote(this.root)} && ls -d ${'[0-9a-f]'.repeat(16)}/runs`;
    const listing = await this.shells.run('transfer', { script }).catch(() => undefined);
    const folders = listing?.stdout.match(/^[0-9a-f]{16}/gm) ?? [];
    await Promise.allSettled(folders.map((folder) => this.pruneWhenDue(`${this.root}/${folder}`)));
  }

  private async pruneWhenDue(workdir: string): Promise<void> {
    if (Date.now() - (this.prunedAt.get(workdir) ?? 0) < PRUNE_EVERY_MILLISECONDS) return;
    await this.must(
      `cannot write in ${workdir}`,
      `umask 077; mkdir -p ${quote(workdir)}/runs ${quote(workdir)}/inputs`,
    );
    await this.shells.converse('transfer', prune(workdir));
    this.prunedAt.set(workdir, Date.now());
  }
}
