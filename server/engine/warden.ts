// Applies the rules to running jobs, and moves jobs with a checkpoint off drained resources.
import { jobAd } from '../broker/checks';
import { parsed } from '../broker/expressions';
import { targetsOf } from '../broker/target';
import type { Login } from '../broker/types';
import { Ad, evaluate, isTrue, makeAd, type Plain } from '../classad';
import { leavingSeconds } from '../model/checkpoint';
import { isPreemptible, jobName } from '../model/job';
import type { RULE_ATTRIBUTES, Rule } from '../model/rules';
import { MiB } from '../model/units';
import type { AttemptRecord } from '../store/records';
import { forgetCheckpoint } from './checkpoints';
import type { Context } from './context';
import { evict, isUnderWay, resume, suspend } from './interventions';
import { Loop } from './loop';
import { demandOf } from './queue';
import type { Stations } from './stations';

const ROUND_MILLISECONDS = 1000;
/** However many jobs run, rounds take no more than this share of the time. */
const SHARE_OF_TIME = 0.02;
/** A migrated job that nothing else has taken by then may go back. */
const AWAY_MILLISECONDS = 5 * 60_000;

const EVICTIONS = { migrate: 'Migrated', requeue: 'Requeued', hold: 'Held' };

function factsOf(attempt: AttemptRecord, now: number): Record<keyof typeof RULE_ATTRIBUTES, Plain> {
  const { vitals, startedAt = now, launch } = attempt;
  return {
    CpuTime: vitals?.cpuSeconds,
    WallTime: Math.floor((now - startedAt) / 1000),
    MemoryUsage: vitals?.memoryBytes && Math.ceil(vitals.memoryBytes / MiB),
    Attempt: attempt.number,
    JobName: jobName(launch.spec),
    Queue: launch.spec.queue,
    Priority: launch.spec.priority ?? 0,
    Node: attempt.node,
    CanCheckpoint: Boolean(launch.spec.checkpoint),
  };
}

const entriesOf = ({ layout, expressions }: Ad) => layout.names.map((name, at) => [name, expressions[at]] as const);

export class Warden extends Loop {
  constructor(
    private readonly context: Context,
    private readonly stations: Stations,
  ) {
    super(() => this.round());
    context.queue.on('checkpointSpent', (checkpoint) => void forgetCheckpoint(context, checkpoint));
  }

  /** A job or the registry has changed. */
  notice(): void {
    this.wakeAt(Date.now() + ROUND_MILLISECONDS);
  }

  private round(): number | undefined {
    const now = Date.now();
    const { rules } = this.stations.configuration;
    const targets = new Map<Login, Map<string, Ad>>();
    let logins: Map<number, Login> | undefined;
    let isWatching = this.recall(now);
    for (const attempt of [...this.context.attempts.byId.values()].filter(isUnderWay)) {
      const { spec, loginId, partition } = attempt.launch;
      if (!rules.length && !spec.checkpoint && !attempt.job.progress.suspension?.rule) continue;
      logins ??= new Map(this.stations.logins().map((login) => [login.id, login]));
      const login = logins.get(loginId);
      if (!login) continue;
      const closesAt = spec.checkpoint ? this.closingOf(login, now) : Infinity;
      isWatching ||= rules.length > 0 || closesAt < Infinity;
      const isClosing = spec.checkpoint && closesAt < now + leavingSeconds(spec.checkpoint) * 1000;
      if (isClosing && this.drain(attempt, login, now)) continue;
      if (!targets.has(login)) targets.set(login, new Map(targetsOf(login).map((one) => [one.partition.name, one.ad])));
      this.apply(attempt, this.ruleFor(attempt, targets.get(login)?.get(partition), now));
    }
    return isWatching ? Date.now() + Math.max(ROUND_MILLISECONDS, (Date.now() - now) / SHARE_OF_TIME) : undefined;
  }

  /** When the resource is drained, by hand or by a maintenance window. */
  private closingOf({ drained, resource }: Login, now: number): number {
    const windows = this.stations.policy.reservations.filter(
      (one) => one.resource === resource.name && one.to > now && !(one.cpus || one.users.length || one.projects.length),
    );
    return drained ? now : Math.min(...windows.map(({ from }) => from));
  }

  /** A job that has nowhere else to go is better left to finish. */
  private drain(attempt: AttemptRecord, { drained }: Login, now: number): boolean {
    const { job, launch } = attempt;
    const others = this.context.broker.candidates(demandOf(job, { ...job.progress, left: undefined }), now);
    if (
      !others.some(({ login }) => login.resource.name !== launch.resource && !login.drained && login.state === 'ready')
    )
      return false;
    return evict(
      this.context,
      attempt,
      'migrate',
      `Migrated, since ${launch.resource} ${drained ? 'is drained' : 'goes into maintenance'}.`,
    );
  }

  /** The first whose condition holds and whose action the job allows. */
  private ruleFor(attempt: AttemptRecord, target: Ad | undefined, now: number): Rule | undefined {
    const { job, launch } = attempt;
    const parts = [jobAd(launch.spec, this.stations.users.get(job.submission.ownerId)), makeAd(factsOf(attempt, now))];
    const ad = Ad.of(parts.flatMap(entriesOf) as Parameters<typeof Ad.of>[0]);
    return this.stations.configuration.rules.find(
      ({ when, action }) =>
        (isPreemptible(launch.spec) || !(action in EVICTIONS)) && isTrue(evaluate(parsed(when), ad, target, { now })),
    );
  }

  private apply(attempt: AttemptRecord, rule: Rule | undefined): void {
    const { context } = this;
    const { suspension } = attempt.job.progress;
    if (!rule) {
      if (suspension?.rule) resume(context, attempt, `the end of the rule "${suspension.rule}"`);
      return;
    }
    const { name, action } = rule;
    const by = `the rule "${name}"`;
    if (action === 'cancel')
      context.attempts.stop(attempt, { cause: 'cancelled', message: `Cancelled by ${by}.` }, false);
    else if (action !== 'suspend') evict(context, attempt, action, `${EVICTIONS[action]} by ${by}.`);
    else if (!suspension || suspension.isLifted) suspend(context, attempt, by, name);
  }

  /** Returns whether some job is still kept away from where it was. */
  private recall(now: number): boolean {
    const { queue } = this.context;
    for (const job of queue.migrating) {
      if (now - (job.progress.left?.at ?? 0) < AWAY_MILLISECONDS) continue;
      job.progress.left = undefined;
      queue.save(job);
    }
    return queue.migrating.size > 0;
  }
}
