// The engine's part in sharing the grid: past usage, reordering, and what pages show of the order.
import { describeAlteration } from '../model/alteration';
import type { Command } from '../model/commands';
import { overlay } from '../model/job';
import type { Policy } from '../model/policy';
import type { Standing } from '../model/sharing-views';
import { firstEndAt, useEndedIn } from '../store/accounting';
import { loadConfiguration } from '../store/configuration';
import { loadLessons } from '../store/forecasts';
import type { JobRecord } from '../store/records';
import { loadRegistry } from '../store/registry-snapshot';
import { latestRuns } from '../store/run-times';
import type { Context } from './context';
import type { Queue } from './queue';

/** Older use has decayed to less than a thousandth. */
const HALF_LIVES_RECALLED = 10;
const RUNS_RECALLED = 10_000;
const STEPS_PER_HALF_LIFE = 8;
const SHARES_APART_MILLISECONDS = 60_000;

/** Before the jobs, which the broker would otherwise count again under each. */
export async function recallRules({ db, broker }: Context): Promise<void> {
  const [{ policy }, { users }] = [await loadConfiguration(db), await loadRegistry(db)];
  broker.apply({ kind: 'policy', policy }, { kind: 'registry', users, resources: [], logins: [] });
}

/** The broker keeps no history of its own across a restart. */
export async function recallUsage({ db, broker }: Context, { halfLifeSeconds }: Policy): Promise<void> {
  const step = (halfLifeSeconds * 1000) / STEPS_PER_HALF_LIFE;
  const now = Date.now();
  const stepsOfUse = Math.ceil((now - ((await firstEndAt(db)) ?? now)) / step);
  for (let stepsAgo = Math.min(stepsOfUse, HALF_LIVES_RECALLED * STEPS_PER_HALF_LIFE); stepsAgo > 0; stepsAgo--) {
    const from = now - stepsAgo * step;
    for (const use of await useEndedIn(db, { from, to: from + step })) {
      broker.apply({ kind: 'usage', ...use, at: from + step / 2 });
    }
  }
  for (const run of await latestRuns(db, RUNS_RECALLED)) broker.apply({ kind: 'ran', ...run });
  for (const learned of await loadLessons(db)) broker.apply({ kind: 'lessons', ...learned });
}

export function reorder(queue: Queue, jobs: JobRecord[], command: Extract<Command, { kind: 'alter' | 'top' }>): void {
  const at = Date.now();
  for (const job of jobs) {
    if (job.attempt) {
      queue.save(job, job.state, `Sent to ${job.resource} before ${command.by} could change it.`);
    } else if (command.kind === 'alter') {
      job.progress.overrides = overlay(job.progress.overrides ?? {}, command.overrides);
      if (job.state === 'queued') job.reason = undefined;
      queue.save(job, job.state, `Changed by ${command.by}: ${describeAlteration(command.overrides)}.`);
    } else {
      job.progress.top = { at, ofAll: command.ofAll };
      queue.save(job, job.state, `Moved to the top of ${command.ofAll ? 'all' : "its owner's"} jobs by ${command.by}.`);
    }
  }
}

export function standingsOf({ queue, broker }: Context, { defaultQueue }: Policy, ids: string[]): Standing[] {
  const reservedStarts = broker.reservedStarts();
  return Array.from(broker.priorities(ids, Date.now()), ([id, priority]) => {
    const { spec, top } = queue.describe(queue.jobs.get(id) as JobRecord);
    return {
      id,
      queue: spec.queue ?? defaultQueue ?? null,
      project: spec.project ?? null,
      priority,
      top: top ? (top.ofAll ? 'all' : 'owner') : null,
      reservedStart: reservedStarts.get(id) ?? null,
    };
  });
}

/** Stores the shares when the entitlements change, and otherwise once a minute while there is work. */
export class ShareSampler {
  private last = { at: 0, entitlements: '' };

  /** Returns when to sample again. */
  sample({ broker, journal }: Context, now: number): number | undefined {
    const shares = broker.shares(now);
    const entitlements = JSON.stringify(shares.map(({ project, entitled }) => [project, entitled]));
    const isDue = shares.length > 0 && now >= this.last.at + SHARES_APART_MILLISECONDS;
    if (isDue || entitlements !== this.last.entitlements) {
      journal.shares(shares, now);
      this.last = { at: now, entitlements };
    }
    return shares.length ? this.last.at + SHARES_APART_MILLISECONDS : undefined;
  }
}
