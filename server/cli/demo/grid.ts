// A server and agents as child processes, with all their files in one directory that goes when they do.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIVE_STATES } from '../../model/states';
import { api } from '../client';

const PATIENCE_MILLISECONDS = 15_000;
const KEPT_LOG_CHARACTERS = 2000;

interface Child {
  process: ChildProcess;
  exited: Promise<unknown>;
}

export interface Started {
  url: string;
  data: string;
  setupLink: string;
}

export class DemoGrid {
  readonly directory: string = mkdtempSync(join(tmpdir(), 'gridbroker-demo-'));
  private readonly children: Child[] = [];
  private url = '';

  /** From here on, this process's client reaches the demo's server and no other. */
  async startServer(port: number): Promise<Started & { exited: Promise<unknown> }> {
    for (const name of Object.keys(process.env))
      if (/^(GRIDBROKER_|DATABASE_URL$)/.test(name)) delete process.env[name];
    process.env.GRIDBROKER_DATA = join(this.directory, 'data');
    // Under root, jobs run as another account, which must reach its own folder in here.
    chmodSync(this.directory, 0o711);
    const started = await this.start<Started>(['serve', '--port', String(port)], { HOME: this.folder('home') });
    this.url = started.url;
    await this.confineLocalJobs();
    return { ...started, exited: Promise.race(this.children.map(({ exited }) => exited)) };
  }

  async startAgent(name: string, policy: object): Promise<void> {
    const { token } = await api.agents.createToken.mutate({ name });
    const home = this.folder(name);
    writeFileSync(join(home, 'policy.yaml'), JSON.stringify(policy));
    const places = ['--server', this.url, '--dir', home, '--workdir', this.folder('work')];
    await this.start(['agent', ...places], { GRIDBROKER_JOIN: token });
  }

  folder(name: string): string {
    const path = join(this.directory, name);
    mkdirSync(path, { recursive: true, mode: 0o711 });
    return path;
  }

  /** The jobs go first, since they would outlive the server, and the server last. */
  async remove(): Promise<void> {
    if (this.url) await cancelAll().catch(() => undefined);
    const [server, ...agents] = this.children;
    await Promise.all(agents.map(stop));
    if (server) await stop(server);
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The jobs' account makes the folder itself, under a name that no other can foresee. */
  private async confineLocalJobs(): Promise<void> {
    const open = this.folder('local');
    chmodSync(open, 0o1733);
    for (const { id } of await api.logins.list.query({})) {
      await api.logins.update.mutate({ id, config: { workdir: join(open, randomUUID()) } });
    }
  }

  /** Resolves with the line that the command prints once it is ready. */
  private async start<Ready>(words: string[], env: Record<string, string>): Promise<Ready> {
    // Detached, so that Ctrl-C reaches only this process, which ends them in order.
    const child = spawn(process.execPath, [process.argv[1] as string, ...words, '--json'], {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
    });
    let log = '';
    child.stderr.on('data', (text) => {
      log = (log + text).slice(-KEPT_LOG_CHARACTERS);
    });
    const exited = once(child, 'exit');
    this.children.push({ process: child, exited });
    const lines = createInterface(child.stdout);
    const [line] = await Promise.race([once(lines, 'line'), once(child, 'close').then(() => [])]);
    const ready = line ? JSON.parse(line) : { error: log };
    if (ready.error !== undefined) throw new Error(`The demo's ${words[0]} command did not start: ${ready.error}`);
    return ready;
  }
}

async function stop({ process: child, exited }: Child): Promise<void> {
  child.kill('SIGTERM');
  const timer = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MILLISECONDS);
  await exited;
  clearTimeout(timer);
}

async function cancelAll(): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; Date.now() < deadline; await sleep(200)) {
    const { rows } = await api.jobs.list.query({ states: LIVE_STATES, limit: 1000 });
    if (!rows.length) return;
    await api.jobs.cancel.mutate({ ids: rows.map(({ id }) => id) });
  }
}
