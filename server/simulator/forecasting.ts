// The broker's forecasts on a trace, scored against what then happened and against two simpler ways.
import { Forecaster } from '../broker/forecast/forecaster';
import { lineUp, type Outlook, WINDOW, workOf } from '../broker/forecast/outlook';
import { Profile } from '../broker/milp/profile';
import { sum } from '../model/lists';
import { AT_ONCE_SECONDS, holds, isAtOnce, type Wait } from '../model/wait';
import { replay } from './replay';
import type { Job, Scheduler } from './scheduler';
import { simulate } from './simulate';
import type { Planner, PolicyName, Trace } from './types';

const SITE = 'site';
/** The running percentiles are of this many latest waits. */
const RECENT_WAITS = 1000;

export interface ForecastScores {
  /** The share of jobs that were given a range. The others were told that they would start at once. */
  ranged: number;
  /** The share of those ranges that held the start. */
  coverage: number;
  /** The share of the others that did start at once. */
  keptAtOnce: number;
  /** The same as `coverage`, for jobs that had already waited. */
  coverageWhileWaiting: number;
  /** These are in seconds, over all jobs. */
  intervalScore: number;
  percentilesIntervalScore: number;
  meanError: number;
  /** Of planning with users' estimates alone, in the order of submission. */
  estimatesMeanError: number;
  /** The same plan in the policy's order, which under `balanced` already rests on predicted run times. */
  orderedEstimatesMeanError: number;
}

interface Told {
  at: number;
  wait: Wait;
  /** Seconds from `at`. */
  waited: number;
}

type ToldFirst = Told & { percentiles: Wait; byEstimates: number; byOrderedEstimates: number };

/** The range's width, and ten times the distance of a start outside it. Only true percentiles make it least. */
const intervalScore = ({ leastSeconds, mostSeconds }: Wait, waited: number): number =>
  mostSeconds - leastSeconds + 10 * Math.max(0, leastSeconds - waited, waited - mostSeconds);

/** Every job runs to its limit, and each in turn takes the earliest gap that it fits. */
function planByEstimates({ cpus, running, ahead, job }: Outlook): number {
  const left = running.map((work) => ({ cpus: work.cpus, seconds: work.limitSeconds - work.ageSeconds }));
  const profile = new Profile({ cpus, running: left });
  for (const work of ahead) profile.take(profile.earliest(work.cpus, work.limitSeconds), work.cpus, work.limitSeconds);
  return profile.earliest(job.cpus, job.limitSeconds);
}

class RecentWaits {
  private readonly sorted: number[] = [];
  private readonly inOrder: number[] = [];

  add(seconds: number): void {
    const { sorted, inOrder } = this;
    if (inOrder.push(seconds) > RECENT_WAITS) sorted.splice(sorted.indexOf(inOrder.shift() as number), 1);
    sorted.splice(sorted.findLastIndex((other) => other <= seconds) + 1, 0, seconds);
  }

  get percentiles(): Wait {
    const at = (level: number): number => this.sorted[Math.floor(level * this.sorted.length)] ?? 0;
    return { leastSeconds: at(0.1), seconds: at(0.5), mostSeconds: at(0.9) };
  }
}

/** Every job gets a forecast as it is submitted, from what has been seen up to then. */
export function scoreForecasts(
  { jobs, processors }: Pick<Trace, 'jobs' | 'processors'>,
  policy: PolicyName,
  planner?: Planner,
): ForecastScores {
  const forecaster = new Forecaster();
  const recent = new RecentWaits();
  const waiting = new Map<string, { job: Job; told: Told[] }>();
  const [first, again]: [ToldFirst[], Told[]] = [[], []];

  const watch = (job: Job, scheduler: Scheduler, now: number): [Told, Outlook] => {
    const queue = [...new Set([...scheduler.reserved(), ...scheduler.lines.inOrder(now, WINDOW.lookedAt)])];
    const running = scheduler.runningAt(0).map((other) => workOf(other, now));
    const outlook = {
      cpus: processors,
      running,
      ...lineUp(
        job,
        queue.map((first) => ({ first, count: 1 })),
        scheduler,
        now,
      ),
    };
    return [{ at: now, wait: forecaster.watch(job.id, SITE, outlook, now / 1000), waited: 0 }, outlook];
  };
  simulate(
    { workload: replay(jobs), sites: [{ name: SITE, processors }], policy, planner },
    {
      submitted(job, scheduler, now) {
        const older = waiting.get(forecaster.nextToWatchAgain(now / 1000) ?? '');
        if (older) {
          const [told] = watch(older.job, scheduler, now);
          for (const list of [older.told, again]) list.push(told);
        }
        const [told, outlook] = watch(job, scheduler, now);
        const earlier = [...outlook.ahead, ...outlook.behind].sort((a, b) => b.ageSeconds - a.ageSeconds);
        first.push(
          Object.assign(told, {
            percentiles: recent.percentiles,
            byEstimates: planByEstimates({ ...outlook, ahead: earlier }),
            byOrderedEstimates: planByEstimates(outlook),
          }),
        );
        waiting.set(job.id, { job, told: [told] });
      },
      started({ id, queuedAt }, now) {
        forecaster.started(id, SITE, now / 1000);
        recent.add((now - queuedAt) / 1000);
        for (const told of waiting.get(id)?.told ?? []) told.waited = (now - told.at) / 1000;
        waiting.delete(id);
      },
    },
  );

  const mean = <Item>(list: Item[], value: (item: Item) => number | boolean): number =>
    sum(list, (item) => Number(value(item))) / (list.length || 1);
  const coverageOf = (list: Told[]): number =>
    mean(
      list.filter(({ wait }) => !isAtOnce(wait)),
      ({ wait, waited }) => holds(wait, waited),
    );
  return {
    ranged: mean(first, ({ wait }) => !isAtOnce(wait)),
    coverage: coverageOf(first),
    keptAtOnce: mean(
      first.filter(({ wait }) => isAtOnce(wait)),
      ({ waited }) => waited < AT_ONCE_SECONDS,
    ),
    coverageWhileWaiting: coverageOf(again),
    intervalScore: mean(first, ({ wait, waited }) => intervalScore(wait, waited)),
    percentilesIntervalScore: mean(first, ({ percentiles, waited }) => intervalScore(percentiles, waited)),
    meanError: mean(first, ({ wait, waited }) => Math.abs(wait.seconds - waited)),
    estimatesMeanError: mean(first, ({ byEstimates, waited }) => Math.abs(byEstimates - waited)),
    orderedEstimatesMeanError: mean(first, ({ byOrderedEstimates, waited }) => Math.abs(byOrderedEstimates - waited)),
  };
}
