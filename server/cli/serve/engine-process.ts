import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { Logger } from 'pino';

const FIRST_RESTART_MILLISECONDS = 100;
const SLOWEST_RESTART_MILLISECONDS = 5000;
const STEADY_AFTER_MILLISECONDS = 60_000;
const STOP_MILLISECONDS = 10_000;

/** Keeps the engine running. One that dies again and again is restarted ever more slowly. */
export class EngineProcess {
  private child?: ChildProcess;
  private restartTimer?: NodeJS.Timeout;
  private restartDelay = FIRST_RESTART_MILLISECONDS;
  private isWanted = false;

  constructor(
    private readonly program: string,
    private readonly log: Logger,
  ) {}

  /** Resolves once the engine leads or stands by, and rejects if it ends before that. */
  async start(): Promise<void> {
    const child = this.spawn();
    await new Promise((resolve, reject) => {
      child.on('message', (message) => message === 'ready' && resolve(undefined));
      child.once('exit', () => reject(new Error(`The engine did not start: it ended with ${endOf(child)}.`)));
    });
    this.isWanted = true;
  }

  async stop(): Promise<void> {
    this.isWanted = false;
    clearTimeout(this.restartTimer);
    const { child } = this;
    if (!child?.kill('SIGTERM')) return;
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_MILLISECONDS);
    // It goes on reporting while it closes an observatory's roof.
    child.on('message', () => timer.refresh());
    await once(child, 'exit');
    clearTimeout(timer);
  }

  private spawn(): ChildProcess {
    const startedAt = Date.now();
    // In a process group of its own, so that Ctrl-C reaches it only through `stop`.
    this.child = fork(this.program, { stdio: ['ignore', 2, 2, 'ipc'], detached: true });
    const child = this.child;
    child.on('error', (error) => this.log.error(`The engine's process failed: ${error.message}`));
    child.once('close', () => {
      if (!this.isWanted) return;
      if (Date.now() - startedAt > STEADY_AFTER_MILLISECONDS) this.restartDelay = FIRST_RESTART_MILLISECONDS;
      this.log.error(`The engine ended with ${endOf(child)}. Restarting it.`);
      this.restartTimer = setTimeout(() => this.spawn(), this.restartDelay);
      this.restartDelay = Math.min(2 * this.restartDelay, SLOWEST_RESTART_MILLISECONDS);
    });
    return child;
  }
}

const endOf = (child: ChildProcess): string => child.signalCode ?? `status ${child.exitCode}`;
