// What the tests of sites and their benchmark share.
import { createHash, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { validate } from '../model/fields';
import { attemptId } from '../model/ids';
import type { JobSpec, StoredFile } from '../model/job';
import type { Launch, Task } from '../model/launch';
import { loginConfig, type ResourceFile, resourceConfig, splitResourceFile } from '../model/resource';
import type { Files, SiteOptions } from './site';

export class TestFiles implements Files {
  constructor(private readonly directory: string) {}

  add(path: string, content: string | Buffer): StoredFile {
    const hash = createHash('sha256').update(content).digest('hex');
    writeFileSync(this.pathOf(hash), content);
    return { path, hash, size: Buffer.byteLength(content), executable: false };
  }

  pathOf(hash: string): string {
    return `${this.directory}/${hash}`;
  }

  async save(content: Readable): Promise<{ hash: string; size: number }> {
    const { hash, size } = this.add('', await buffer(content));
    return { hash, size };
  }

  text(file: { hash: string } | undefined, encoding: BufferEncoding = 'utf8'): string | undefined {
    return file && readFileSync(this.pathOf(file.hash), encoding);
  }
}

export function optionsFor(file: ResourceFile, dataDirectory: string): SiteOptions {
  const { resource, login } = splitResourceFile(file);
  return {
    loginId: 1,
    resource: validate(resourceConfig, resource),
    login: validate(loginConfig, login),
    ownKey: false,
    hostKeys: [],
    dataDirectory,
  };
}

export function launchOf(workdir: string, spec: Partial<JobSpec>, inputs: StoredFile[] = [], slots = 1): Launch {
  const lists = { inputs: [], outputs: [], after: [], needs: [], modules: [] };
  return {
    token: `t${randomBytes(8).toString('hex')}`,
    workdir,
    submission: 1,
    spec: { env: {}, cpus: 1, mpi: false, hardware: {}, retries: 0, rerun: true, ...lists, ...spec },
    inputs,
    jobs: Array.from({ length: slots }, (_, index) => (slots > 1 ? { id: `1.${index}`, index } : { id: '1' })),
    partition: '',
    settings: {},
  };
}

export function taskOf({ token, workdir }: Launch, slot = 1): Task {
  return { id: attemptId(token, slot), token, slot, workdir };
}
