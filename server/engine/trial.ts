// "Test connection": a tiny real job, step by step.

import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors';
import { validate } from '../model/fields';
import type { JobSpec, StoredFile } from '../model/job';
import { jobFile } from '../model/job-file';
import { type Task, tasksOf } from '../model/launch';
import type { NativeStatus } from '../model/native';
import type { TestStep } from '../model/resource';
import { counted } from '../model/units';
import type { LaunchRecord } from '../store/records';
import type { SubmittedTask } from '../translators/translator';
import { launchOf } from './attempts';
import type { Connection } from './connection';
import type { Context } from './context';
import type { Pilots } from './pilots/pilots';
import { CHECK_FILE, checkIntoFile } from './pilots/script';
import { judge } from './verdict';

const WAIT_MILLISECONDS = 90_000;

class Trial {
  private readonly word = randomUUID();
  private readonly spec: JobSpec;
  private outputs: StoredFile[] = [];
  private launch!: LaunchRecord;
  task: SubmittedTask | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly context: Context,
    private readonly pilots: Pilots,
  ) {
    const settings = connection.login.resource.pilots;
    const script = `cp sent returned\n${settings ? checkIntoFile(settings) : ''}`;
    this.spec = validate(jobFile, { name: 'test', script, outputs: ['returned', CHECK_FILE], time: '1m' });
  }

  async connect(): Promise<string> {
    await this.connection.reconnect();
    const { resource, config } = this.connection.login;
    return resource.ssh
      ? `Connected to ${resource.ssh.host}.`
      : `Runs on this host as ${config.runAs ?? "the server's job account"}.`;
  }

  async survey(): Promise<string> {
    const { state, message, survey } = this.connection.login;
    if (state !== 'ready' || !survey) throw new Error(message ?? 'It did not answer.');
    return `${survey.user} sees ${counted(survey.partitions.length, 'partition')} and ${counted(survey.nodes.length, 'node')}.`;
  }

  async stage(): Promise<string> {
    const { login } = this.connection;
    const { files } = this.context;
    const usable = (login.survey?.partitions ?? []).filter(
      ({ name, up }) => up && (login.resource.partitions?.includes(name) ?? true),
    );
    const partition = usable.find(({ isDefault }) => isDefault) ?? usable[0];
    if (!partition) throw new Error('No partition takes jobs from this account.');
    const input = { ...(await files.save(Readable.from([this.word]))), path: 'sent', executable: false };
    this.launch = launchOf({ login, partition: partition.name, spec: this.spec }, { id: 0, inputs: [input] }, [
      { id: '0' },
    ]);
    await this.connection.call((site) => site.stage(this.launch, files));
    return `Wrote a file in ${this.launch.workdir}.`;
  }

  async submit(): Promise<string> {
    const { settings, partition } = this.launch;
    const reply = await this.connection.call((site) => site.submit(this.launch));
    if (reply.result !== 'accepted') throw new Error(reply.reason);
    const task = { ...(tasksOf(this.launch)[0] as Task), nativeId: reply.nativeIds[0] as string };
    this.task = task;
    if (reply.held) await this.connection.call((site) => site.release([task], settings));
    return `Accepted in ${partition} as ${task.nativeId}.`;
  }

  async run(): Promise<string> {
    const task = this.task as SubmittedTask;
    const deadline = Date.now() + WAIT_MILLISECONDS;
    let status: NativeStatus | undefined;
    for (let pause = 100; Date.now() < deadline; pause = Math.min(2 * pause, 3000)) {
      await sleep(pause);
      status = (await this.connection.call((site) => site.status([task], this.launch.settings))).get(task.id);
      if (status?.state === 'stuck' || status?.state === 'held')
        throw new Error(status.reason ?? 'The site has held it.');
      if (status?.state !== 'ended' && status?.state !== 'gone') continue;
      const marks = (await this.connection.call((site) => site.marks([task]))).get(task.id) ?? {};
      const outcome = judge({ spec: this.spec, status, marks, hasStarted: !!marks.started, absentMilliseconds: 0 });
      if (outcome?.cause === 'success') return `Ran on ${marks.started?.node ?? 'a node'}.`;
      if (outcome) throw new Error(outcome.message);
    }
    throw new Error(
      status?.state === 'ended' || status?.state === 'gone'
        ? 'It ended without a trace. Can the nodes see the work directory?'
        : `It was still ${status?.state ?? 'pending'} after ${WAIT_MILLISECONDS / 1000} s, and is cancelled. The resource may just be busy.`,
    );
  }

  async collect(): Promise<string> {
    const { files } = this.context;
    const task = this.task as SubmittedTask;
    const collected = await this.connection.call((site) => site.collect([task], this.spec.outputs, files));
    this.outputs = collected.get(task.id)?.outputs ?? [];
    if ((await this.read('returned')) !== this.word) throw new Error('Its output did not come back.');
    return 'The output came back unchanged.';
  }

  async checkNode(): Promise<string> {
    const { id, resource } = this.connection.login;
    const fault = (await this.read(CHECK_FILE))?.trim().split('\n').at(-1);
    this.pilots.report(id, fault);
    if (fault !== undefined) throw new Error(`${fault} Jobs go the ordinary way meanwhile.`);
    return `The node has Node.js, and reaches ${resource.pilots?.server}.`;
  }

  private async read(path: string): Promise<string | undefined> {
    const output = this.outputs.find((file) => file.path === path);
    return output && text(this.context.files.open(output.hash));
  }

  async cleanUp(): Promise<void> {
    const { task } = this;
    if (!task) return;
    await this.connection.call((site) => site.cancel([task], this.launch.settings));
    await this.connection.call((site) => site.discard([task]));
  }
}

const STEPS = {
  connect: 'Connect',
  survey: 'Ask the scheduler',
  stage: 'Send a file',
  submit: 'Submit a job',
  run: 'Run it',
  collect: 'Fetch its output',
  checkNode: 'Check the node for pilots',
} as const;

export async function testLogin(connection: Connection, context: Context, pilots: Pilots): Promise<TestStep[]> {
  const trial = new Trial(connection, context, pilots);
  const steps: TestStep[] = [];
  for (const [method, name] of Object.entries(STEPS)) {
    if (method === 'checkNode' && !connection.login.resource.pilots) break;
    const startedAt = Date.now();
    const [result] = await Promise.allSettled([trial[method as keyof typeof STEPS]()]);
    const ok = result.status === 'fulfilled';
    steps.push({
      name,
      ok,
      detail: ok ? result.value : messageOf(result.reason),
      milliseconds: Date.now() - startedAt,
    });
    if (!ok) break;
  }
  await Promise.allSettled([trial.cleanUp()]);
  return steps;
}
