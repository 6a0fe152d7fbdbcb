// The agent's private directory: its credential, and a record of each claim that it has accepted.
import { spawnSync } from 'node:child_process';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Claim, Joined } from '../model/agent';
import type { Gpu } from '../model/owner-policy';

export interface Identity {
  url: string;
  credential: string;
  transient: boolean;
  /** Absent until the server's reply has come. */
  joined?: Joined;
}

export class Home {
  readonly leaseFile: string;
  readonly policyFile: string;
  private readonly identityFile: string;
  private readonly gpuFile: string;
  private readonly workdirFile: string;
  private readonly claims: string;
  private readonly lock: number;

  /** Holds the directory until the process ends, however that comes. */
  constructor(readonly path: string) {
    this.leaseFile = join(path, 'lease');
    this.policyFile = join(path, 'policy.yaml');
    this.identityFile = join(path, 'identity.json');
    this.gpuFile = join(path, 'gpus.json');
    this.workdirFile = join(path, 'workdir.json');
    this.claims = join(path, 'claims');
    mkdirSync(this.claims, { recursive: true, mode: 0o700 });
    const { uid, mode } = statSync(path);
    if (uid !== process.getuid?.() || mode & 0o022)
      throw new Error(`Other accounts can write in ${path}: choose another --dir.`);
    // The lock belongs to the open file, which stays with us when flock has gone.
    this.lock = openSync(join(path, 'lock'), 'w', 0o600);
    const { status, error } = spawnSync('flock', ['-n', '3'], { stdio: ['ignore', 'ignore', 'ignore', this.lock] });
    if (error) throw new Error('flock is missing: install util-linux.');
    if (status) throw new Error(`Another agent is already using ${path}.`);
  }

  release(): void {
    closeSync(this.lock);
  }

  identity(): Identity | undefined {
    return existsSync(this.identityFile) ? JSON.parse(readFileSync(this.identityFile, 'utf8')) : undefined;
  }

  saveIdentity(identity: Identity): Promise<void> {
    return save(this.identityFile, identity);
  }

  removeIdentity(): Promise<void> {
    return rm(this.identityFile, { force: true });
  }

  savedClaims(): Claim[] {
    const names = readdirSync(this.claims).filter((name) => name.endsWith('.json'));
    return names.map((name) => JSON.parse(readFileSync(join(this.claims, name), 'utf8')));
  }

  /** Before any of its jobs starts, so that none starts twice. */
  saveClaim(claim: Claim): Promise<void> {
    return save(this.fileOf(claim), claim);
  }

  removeClaim(claim: Claim): Promise<void> {
    return rm(this.fileOf(claim), { force: true });
  }

  /** The one that is wanted, unless an earlier run has left jobs in another, where alone they can be found. */
  async chooseWorkdir(workdir: string | undefined): Promise<string | undefined> {
    if (existsSync(this.workdirFile) && this.savedClaims().length)
      return JSON.parse(readFileSync(this.workdirFile, 'utf8')).workdir;
    await save(this.workdirFile, { workdir });
    return workdir;
  }

  /** For each GPU, the attempt that was last given it. */
  gpuHolders(): Record<string, string> {
    return existsSync(this.gpuFile) ? JSON.parse(readFileSync(this.gpuFile, 'utf8')) : {};
  }

  saveGpuHolder(attempt: string, gpus: Gpu[]): void {
    const holders = { ...this.gpuHolders(), ...Object.fromEntries(gpus.map(({ id }) => [id, attempt])) };
    writeFileSync(`${this.gpuFile}.new`, JSON.stringify(holders), { flush: true });
    renameSync(`${this.gpuFile}.new`, this.gpuFile);
  }

  private fileOf({ launch }: Claim): string {
    return join(this.claims, `${launch.token}.json`);
  }
}

async function save(path: string, value: unknown): Promise<void> {
  await writeFile(`${path}.new`, JSON.stringify(value), { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
}
