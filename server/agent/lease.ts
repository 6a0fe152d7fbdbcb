// For how long the jobs may run without a word from the server, and the guard that ends them if the agent cannot.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { anyMarkerIn, FIND_MARKED, KILL_MARKED, STOP_MARKED } from '../executor/processes';

/** Lets a living agent freeze its jobs first. The server's margin is longer than this and the guard's step together. */
const GUARD_DELAY_SECONDS = 2;
const RESPAWN_MILLISECONDS = 100;

/** Both read the time since boot, which no one can set, and which goes on while the machine sleeps. */
const GUARD = `gb_marker=$3
gb_find() { gb_pids=; ${FIND_MARKED}; }
while read -r guard deadline <"$1" && [ "$guard" = "$2" ] || exit; do
  read -r now rest </proc/uptime
  [ "\${now%.*}" -lt "$deadline" ] || break
  sleep 1
done
${STOP_MARKED}
${KILL_MARKED}`;

export class Lease {
  private readonly guard = randomUUID();
  private endsAt = 0;
  private guardedUntil = 0;
  private isOver = false;

  /** Starts as lapsed, and takes over from the guard of an earlier run, whose deadline stands until the jobs are frozen. */
  constructor(
    readonly seconds: number,
    private readonly file: string,
    private readonly workRoot: string,
  ) {
    const inherited = existsSync(file) && Number(readFileSync(file, 'utf8').split(' ')[1]);
    this.guardUntil(Math.min((inherited || Infinity) - GUARD_DELAY_SECONDS, Lease.now() + seconds));
    this.startGuard();
  }

  /** To pass to `renew`, taken before the server is called. */
  static now(): number {
    return uptime();
  }

  get hasLapsed(): boolean {
    return Lease.now() >= this.endsAt;
  }

  renew(askedAt: number): void {
    this.endsAt = askedAt + this.seconds;
    this.guardUntil(this.endsAt);
  }

  /**
   * Frozen jobs do no harm, so they may outlast the lease while the agent lives. It cannot tell a server that is down
   * from one that it is cut off from, and the server will say which it was.
   */
  keepFrozen(): void {
    this.guardUntil(Lease.now() + this.seconds);
  }

  /** Once no job is left. */
  end(): void {
    this.isOver = true;
    rmSync(this.file, { force: true });
  }

  private guardUntil(time: number): void {
    const deadline = Math.ceil(time) + GUARD_DELAY_SECONDS;
    if (deadline === this.guardedUntil || this.isOver) return;
    writeFileSync(`${this.file}.new`, `${this.guard} ${deadline}\n`);
    renameSync(`${this.file}.new`, this.file);
    this.guardedUntil = deadline;
  }

  private startGuard(): void {
    if (this.isOver) return;
    const words = ['-c', GUARD, 'gridbroker-guard', this.file, this.guard, anyMarkerIn(this.workRoot)];
    spawn('/bin/sh', words, { detached: true, stdio: 'ignore', cwd: '/' })
      .on('exit', () => setTimeout(() => this.startGuard(), RESPAWN_MILLISECONDS))
      .unref();
  }
}
