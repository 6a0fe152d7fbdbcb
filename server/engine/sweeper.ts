// Frees what one login's ended attempts hold at its resource. What is still to do is in the store, so a restart forgets none.
import { KEPT_DAYS, type Site } from '../sites/site';
import type { AttemptRecord } from '../store/records';
import { loadSpent, type Spent } from '../store/spent';
import type { SubmittedTask } from '../translators/translator';
import { taskOf } from './attempts';
import type { Connection } from './connection';
import type { Context } from './context';
import { backOff, Loop } from './loop';

const GATHER_MILLISECONDS = 1000;
/** A submission that was given up may reach the scheduler this late. */
const LATE_MILLISECONDS = 5 * 60_000;
const GIVE_UP_MILLISECONDS = KEPT_DAYS * 86_400_000;

interface Chore extends Spent {
  failures: number;
  tryAt: number;
}

export class Sweeper extends Loop {
  private readonly chores = new Map<string, Chore>();
  private hasLoaded = false;

  constructor(
    private readonly connection: Connection,
    private readonly context: Context,
  ) {
    super(() => this.sweep());
  }

  /** Leaves alone an attempt some of whose results may be at the resource alone. */
  release(attempt: AttemptRecord): void {
    const { startedAt, stored, outcome, nativeId, held, launch } = attempt;
    if (startedAt !== undefined && !stored) return;
    const mayLinger = startedAt === undefined && outcome !== undefined && (!nativeId || held);
    const dueAt = Date.now() + (mayLinger ? LATE_MILLISECONDS : 0);
    const spent = { loginId: launch.loginId, task: { ...taskOf(attempt), ...stored }, mayLinger, dueAt };
    this.context.journal.spent(spent);
    this.add(spent);
    this.wakeAt(dueAt + GATHER_MILLISECONDS);
  }

  /** For a login that is removed. */
  abandon(): void {
    this.forget([...this.chores.values()]);
  }

  private add(spent: Spent): void {
    this.chores.set(spent.task.id, { ...spent, failures: 0, tryAt: spent.dueAt });
  }

  private forget(chores: Chore[]): void {
    for (const { task } of chores) {
      this.chores.delete(task.id);
      this.context.journal.swept(task.id);
    }
  }

  private async sweep(): Promise<number | undefined> {
    const { db, journal } = this.context;
    if (!this.hasLoaded) for (const spent of await loadSpent(db, this.connection.login.id)) this.add(spent);
    this.hasLoaded = true;
    if (this.connection.isBlocked) return undefined;
    const due = [...this.chores.values()].filter(({ tryAt }) => tryAt <= Date.now());
    if (due.length) {
      await journal.flush();
      const [result] = await Promise.allSettled([this.connection.call((site) => this.clear(site, due))]);
      const now = Date.now();
      for (const chore of due) chore.tryAt = now + backOff(++chore.failures);
      this.forget(due.filter(({ dueAt }) => result.status === 'fulfilled' || dueAt < now - GIVE_UP_MILLISECONDS));
    }
    const nextAt = [...this.chores.values()].reduce((at, { tryAt }) => Math.min(at, tryAt), Infinity);
    return this.chores.size ? nextAt + GATHER_MILLISECONDS : undefined;
  }

  private async clear(site: Site, chores: Chore[]): Promise<void> {
    const { settings } = this.connection.login;
    const lingering = chores.filter(({ mayLinger }) => mayLinger).map(({ task }) => task);
    const known = lingering.filter((task): task is SubmittedTask => task.nativeId !== undefined);
    if (lingering.length) await site.withdraw(lingering, settings);
    if (known.length) await site.cancel(known, settings);
    await site.discard(chores.map(({ task }) => task));
  }
}
