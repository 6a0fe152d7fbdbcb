// An engine inside the test's process, on a database of its own.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import type { Command } from '../model/commands';
import { validate } from '../model/fields';
import type { JobFile } from '../model/job-file';
import { type ResourceFile, splitResourceFile } from '../model/resource';
import { type WorkflowFile, workflowFile } from '../model/workflow-file';
import { addCommand } from '../store/commands';
import type { Database } from '../store/database';
import { FileStore } from '../store/file-store';
import { someJob, someUser } from '../store/fixtures';
import { takeLease } from '../store/lease';
import { addResource } from '../store/registry';
import { addSubmission } from '../store/submissions';
import { type TestDatabase, testDatabase } from '../store/testing';
import type { Surroundings } from './context';
import { Engine } from './engine';

export async function addResources(db: Database, ownerId: string, resources: ResourceFile[]): Promise<void> {
  for (const { resource, login } of resources.map(splitResourceFile)) {
    await addResource(db, String(resource.name), resource, {
      ownerId,
      config: login,
      ownKey: false,
      sharing: 'private',
    });
  }
}

export class Rig {
  engine!: Engine;

  private constructor(
    readonly store: TestDatabase,
    private readonly surroundings: Surroundings,
    private readonly ownerId: string,
  ) {}

  static async open(resources: ResourceFile[], openSite: Surroundings['openSite']): Promise<Rig> {
    const store = await testDatabase();
    const { db } = store;
    const dataDirectory = await mkdtemp(join(tmpdir(), 'gridbroker-test-'));
    const { id: ownerId } = await someUser(db, 'admin', 'admin');
    await addResources(db, ownerId, resources);
    const files = new FileStore(dataDirectory);
    const rig = new Rig(store, { db, dataDirectory, files, log: pino({ enabled: false }), openSite }, ownerId);
    await rig.start();
    return rig;
  }

  /** A new engine, which knows only what the store holds. */
  async start(): Promise<void> {
    this.engine = new Engine(this.surroundings, await takeLease(this.store.db, { url: '', secret: '' }));
    await this.engine.start();
    await Promise.all(this.engine.stations.connections().map((connection) => connection.refresh()));
  }

  async submit(file: JobFile = {}): Promise<string> {
    const id = await someJob(this.store.db, this.ownerId, file);
    await this.engine.wake();
    return id;
  }

  async submitWorkflow(file: WorkflowFile): Promise<string> {
    const { spec, settings, tasks } = validate(workflowFile, file);
    const workflow = { settings, tasks: tasks.map((task) => ({ ...task, inputs: [] })) };
    const id = await addSubmission(this.store.db, { ownerId: this.ownerId, spec, inputs: [], workflow });
    await this.engine.wake();
    return String(id);
  }

  async command(command: Command): Promise<void> {
    await addCommand(this.store.db, command);
    await this.engine.wake();
  }

  async close(): Promise<void> {
    await this.engine.stop();
    await Promise.all(this.engine.stations.connections().map(({ site }) => site.close()));
    await this.store.close();
    await rm(this.surroundings.dataDirectory, { recursive: true, force: true });
  }
}
