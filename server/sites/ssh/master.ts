import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { killGroup, runProgram } from '../shell/program';
import { type Environment, inherited, type ShellCommand } from '../shell/route';
import type { SiteOptions } from '../site';
import { failureOf } from './failure';
import { masterArguments, masterEnvironment, type SshHost } from './options';

/** ssh runs in the connection's directory and is given these names alone, since a socket's path must be short. */
const SOCKET = 'control';
const CONFIRMED = 'known_hosts';
const LOG = 'log';
/** There once a person has signed in. */
const ATTENDED = 'attended';

/** The ssh process that holds a login's one connection. It goes into the background, and outlives the engine. */
export class Master {
  readonly directory: string;

  constructor(
    private readonly ssh: SshHost,
    private readonly options: SiteOptions,
  ) {
    const { dataDirectory, loginId, login, ownKey } = options;
    // A login that was edited while the engine was away must not find its old connection, nor one server another's.
    const identity = JSON.stringify([hostname(), ssh.host, ssh.port, login.user, login.identityFile, ownKey]);
    const digest = createHash('sha256').update(identity).digest('hex').slice(0, 12);
    this.directory = resolve(dataDirectory, 'ssh', `${loginId}-${digest}`);
  }

  async isUp(): Promise<boolean> {
    return existsSync(join(this.directory, SOCKET)) && (await this.control('check'));
  }

  async prepare(): Promise<void> {
    await mkdir(this.directory, { recursive: true, mode: 0o700 });
    await writeFile(join(this.directory, CONFIRMED), this.options.hostKeys.map((line) => `${line}\n`).join(''));
    await rm(join(this.directory, SOCKET), { force: true });
  }

  /** Makes one attempt, after `prepare`. Unless a person attends, ssh gives up where it would have to ask. */
  async start(signal: AbortSignal, askpass: Environment, isAttended: boolean): Promise<void> {
    const words = await masterArguments(this.ssh, this.options, CONFIRMED);
    // A file, since the connection's processes would keep a pipe open.
    const log = await open(join(this.directory, LOG), 'w');
    const child = spawn('ssh', ['-fN', '-S', SOCKET, '-o', `BatchMode=${isAttended ? 'no' : 'yes'}`, ...words], {
      cwd: this.directory,
      env: { ...masterEnvironment(this.options.ownKey), ...askpass } as NodeJS.ProcessEnv,
      stdio: ['ignore', 'ignore', log.fd],
      detached: true,
    });
    try {
      const [status] = await once(child, 'exit', { signal });
      if (status !== 0) throw failureOf(await this.log(), this.ssh.host, this.reliesOnKey());
      if (isAttended) await writeFile(join(this.directory, ATTENDED), '');
    } catch (error) {
      killGroup(child);
      throw signal.aborted ? signal.reason : error;
    } finally {
      await log.close();
    }
  }

  /** What ssh and the site have said during the last attempt. */
  log(): Promise<string> {
    return readFile(join(this.directory, LOG), 'utf8');
  }

  /** A channel of the connection. */
  shell(): ShellCommand {
    return {
      argv: [...this.client(), '-T', '--', this.ssh.host, 'exec sh'],
      env: inherited(/^PATH$/),
      cwd: this.directory,
    };
  }

  async stop(): Promise<void> {
    if (existsSync(join(this.directory, SOCKET))) await this.control('exit');
    await rm(this.directory, { recursive: true, force: true });
  }

  private reliesOnKey(): boolean {
    const { ownKey, login } = this.options;
    return Boolean(ownKey || login.identityFile) && !existsSync(join(this.directory, ATTENDED));
  }

  private async control(request: 'check' | 'exit'): Promise<boolean> {
    const { status } = await runProgram([...this.client(), '-O', request, '--', this.ssh.host], this.directory);
    return status === 0;
  }

  /** The proxy keeps a client that finds no master from logging in by itself. */
  private client(): ShellCommand['argv'] {
    return ['ssh', '-F', '/dev/null', '-S', SOCKET, '-o', 'ProxyCommand=false'];
  }
}
