// Watches the resources that workflows depend on, and decides when to plan anew. Each decision is an event.
import type { Login } from '../../broker/types';
import { messageOf } from '../../model/errors';
import { groupBy } from '../../model/lists';
import { overallState } from '../../model/states';
import { counted, formatDuration } from '../../model/units';
import { type AttemptRecord, taskIn } from '../../store/records';
import { adoptPlan } from '../../store/workflows';
import type { Context } from '../context';
import { Loop } from '../loop';
import type { Stations } from '../stations';
import { isUsable } from './outlook';
import { asPlanned, whatIsLeft } from './planner';
import type { Problem, Solution } from './problem';
import { checkPeriod, isLate, isWorthWatching, movingCost, SHORTEST_CHECK_SECONDS } from './rules';
import type { Run } from './run';
import { solveAside } from './solver';

const LOOK_MILLISECONDS = 1000;
/** Planning anew takes a small share of the time, however large the workflow. */
const REST_FACTOR = 10;

interface Watch {
  /** The resources that were usable at the last decision. */
  known: Set<string>;
  /** By job: how long it had been running or waiting when that was last weighed. */
  weighed: Map<string, number>;
  isBusy: boolean;
  restUntil: number;
}

export class Monitor {
  private readonly loop = new Loop(() => this.step());
  private readonly watches = new WeakMap<Run, Watch>();
  private readonly decisions = new Set<Promise<void>>();
  /** By resource: how often it, or a job at it, has been lost. */
  private readonly losses = new Map<string, number>();
  private readonly checkedAt = new Map<number, number>();
  private usable = new Set<string>();
  private isStarted = false;

  constructor(
    private readonly context: Context,
    private readonly stations: Stations,
    private readonly runs: ReadonlyMap<number, Run>,
    private readonly onPlanned: (run: Run) => void,
  ) {
    context.attempts.on('closed', ({ launch, outcome }: AttemptRecord) => {
      if (outcome?.cause === 'lost' || outcome?.cause === 'nodeFailure') this.noteLoss(launch.resource);
    });
  }

  /** Once the registry is known. */
  start(): void {
    this.isStarted = true;
    this.wake();
  }

  wake(): void {
    if (this.isStarted) void this.loop.wake();
  }

  async stop(): Promise<void> {
    await this.loop.stop();
    await Promise.all(this.decisions);
  }

  private noteLoss(resource: string): void {
    this.losses.set(resource, (this.losses.get(resource) ?? 0) + 1);
  }

  private step(): number | undefined {
    if (!this.runs.size) return undefined;
    const now = Date.now();
    const logins = this.stations.logins();
    // After a restart, a login that has not answered yet has been neither lost nor found.
    const names = logins.filter((login) => isUsable(login) || (login.state === 'connecting' && login.survey));
    const usable = new Set(names.map(({ resource }) => resource.name));
    for (const name of this.usable) if (!usable.has(name)) this.noteLoss(name);
    this.usable = usable;

    for (const run of this.runs.values()) {
      const watch = this.watches.get(run) ?? { known: usable, weighed: new Map(), isBusy: false, restUntil: 0 };
      this.watches.set(run, watch);
      if (isWorthWatching(run.workflow.plan, now)) this.check(run, logins, now);
      if (watch.isBusy || (!run.planWanted && now < watch.restUntil)) continue;
      watch.isBusy = true;
      const decision = this.decide(run, watch).then(() => {
        Object.assign(watch, { isBusy: false, restUntil: Date.now() + REST_FACTOR * (Date.now() - now) });
        this.decisions.delete(decision);
      });
      this.decisions.add(decision);
    }
    return now + LOOK_MILLISECONDS;
  }

  /** Asks the resources that hold the workflow's jobs whether they are still there. */
  private check({ submission, workflow }: Run, logins: Login[], now: number): void {
    const critical = new Set(workflow.plan?.criticalPath);
    const attempts = [...submission.jobs].flatMap(({ attempt }) => attempt ?? []);
    const byLogin = groupBy(attempts, ({ launch }) => launch.loginId);
    for (const { id, resource, surveyedAt, intervalMilliseconds } of logins) {
      const isCritical = byLogin.get(id)?.some(({ job }) => critical.has(job.task ?? ''));
      if (isCritical === undefined) continue;
      const period = Math.max(
        intervalMilliseconds,
        checkPeriod(isCritical, this.losses.get(resource.name) ?? 0) * 1000,
      );
      if (now - Math.max(surveyedAt, this.checkedAt.get(id) ?? 0) < period) continue;
      this.checkedAt.set(id, now);
      void this.stations.contact(id).refresh();
    }
  }

  private async decide(run: Run, watch: Watch): Promise<void> {
    const { known } = watch;
    watch.known = this.usable;
    if (run.planWanted) return this.planFirst(run, run.planWanted);

    const gone = new Set([...known].filter((name) => !this.usable.has(name)));
    const needed = gone.size ? run.tasks.flatMap(({ jobs, planned }) => (jobs.size && planned?.resource) || []) : [];
    const held = gone.size ? [...run.submission.jobs].flatMap(({ attempt }) => attempt?.launch.resource ?? []) : [];
    const lost = [...new Set([...needed, ...held])].filter((name) => gone.has(name));
    const joined = [...this.usable].filter((name) => !known.has(name));
    if (lost.length) return this.recover(run, lossOf(lost, this.stations.logins()));
    if (!isWorthWatching(run.workflow.plan, Date.now())) return;
    const news = joined.length ? `${listed(joined)} joined.` : delayIn(run, watch);
    if (news && run.tasks.some(({ jobs }) => [...jobs].some(({ startedAt }) => !startedAt)))
      await this.weigh(run, news);
  }

  private async planFirst(run: Run, reason: string): Promise<void> {
    const plan = await this.plan(run);
    const short = `That is over before a check in ${formatDuration(SHORTEST_CHECK_SECONDS)} could help, so it is not monitored: what is lost simply starts again.`;
    if (plan)
      this.adopt(run, plan, `${reason} ${describe(run, plan)}${isWorthWatching(plan, plan.at) ? '' : ` ${short}`}`);
    run.planWanted = undefined;
    this.onPlanned(run);
  }

  private async recover(run: Run, news: string): Promise<void> {
    if (isWorthWatching(run.workflow.plan, Date.now())) {
      const plan = await this.plan(run);
      const done = counted(run.tasks.filter(({ unfinished }) => !unfinished).length, 'finished task');
      if (plan) this.adopt(run, plan, `${news} Keeping ${done}, the rest is planned anew. ${describe(run, plan)}`);
      return;
    }
    for (const { planned } of run.tasks) {
      if (planned?.resource && !this.usable.has(planned.resource)) planned.resource = undefined;
    }
    this.republish(run);
    this.tell(run, `${news} The workflow is too short to gain from a new plan, so its tasks there restart elsewhere.`);
  }

  private async weigh(run: Run, news: string): Promise<void> {
    const problem = await whatIsLeft(this.context, this.stations, run);
    const kept = asPlanned(problem, run);
    const plan = await this.plan(run, problem);
    if (!plan) return;
    if (!kept) return this.adopt(run, plan, `${news} Some tasks have no room where planned. ${describe(run, plan)}`);
    const before = (await this.plan(run, kept))?.makespanSeconds ?? Infinity;
    const [gain, cost] = [Math.max(0, before - plan.makespanSeconds), movingCost(plan.makespanSeconds)];
    const balance = `A new plan gains ${formatDuration(gain)}, and moving costs ${formatDuration(cost)}`;
    if (gain > cost) this.adopt(run, plan, `${news} ${balance}. ${describe(run, plan)}`);
    else this.tell(run, `${news} ${balance}, so the plan is kept.`);
  }

  /** A workflow can do without a plan, so the planner's failure stops neither it nor the engine. */
  private async plan(run: Run, given?: Problem): Promise<Solution | undefined> {
    try {
      const problem = given ?? (await whatIsLeft(this.context, this.stations, run));
      return problem.tasks.length ? await solveAside(problem) : undefined;
    } catch (error) {
      this.tell(run, `No plan could be made, so the broker places the tasks: ${messageOf(error)}`);
      return undefined;
    }
  }

  private adopt(run: Run, solution: Solution, reason: string): void {
    if (!run.submission.jobs.size) return;
    const plan = { ...solution, reason };
    adoptPlan(run.workflow, plan);
    this.context.journal.plan(run.submission.id, plan);
    this.republish(run);
    this.tell(run, reason);
  }

  private republish({ submission }: Run): void {
    for (const job of submission.jobs) if (job.state !== 'waiting') this.context.queue.publish(job);
  }

  private tell({ submission }: Run, message: string): void {
    if (!submission.jobs.size) return;
    const state = overallState(Object.fromEntries([...submission.jobs].map((job) => [job.state, 1])));
    this.context.journal.event(submission.id, undefined, state, message, Date.now());
  }
}

const listed = (names: string[]): string =>
  names.length > 3 ? counted(names.length, 'resource') : new Intl.ListFormat('en').format(names);

function lossOf(names: string[], logins: Login[]): string {
  const drained = new Set(logins.filter((login) => login.drained).map(({ resource }) => resource.name));
  const fate = names.every((name) => drained.has(name)) ? 'drained' : 'lost';
  return `${listed(names)} ${names.length > 1 ? 'were' : 'was'} ${fate}.`;
}

function describe(run: Run, { algorithm, tasks, makespanSeconds }: Solution): string {
  const planned = `Planned by ${algorithm}: ${counted(tasks.length, 'task')}`;
  return run.tasks.some(({ spec }) => spec.observe)
    ? `${planned}, whose times follow the plan of the nights.`
    : `${planned} in about ${formatDuration(makespanSeconds)}.`;
}

/** Tells of a job that runs, or waits for room, far longer than planned; and again whenever that time has doubled. */
function delayIn({ submission }: Run, { weighed }: Watch): string | undefined {
  const now = Date.now();
  let news: string | undefined;
  for (const job of submission.jobs) {
    const task = taskIn(job);
    if (!task?.planned || !['queued', 'pending', 'running'].includes(job.state)) continue;
    if (task.spec.observe || (task.spec.array && !task.planned.resource)) continue;
    const { start, end } = task.planned;
    const [seconds, expected] = [(now - (job.startedAt ?? start)) / 1000, (end - start) / 1000];
    if (!isLate(seconds, expected) || seconds < 2 * (weighed.get(job.id) ?? 0)) continue;
    weighed.set(job.id, seconds);
    news ??= job.startedAt
      ? `Task ${task.name} has run for ${formatDuration(seconds)}, where ${formatDuration(expected)} was expected.`
      : `Task ${task.name} was to start ${formatDuration(seconds)} ago.`;
  }
  return news;
}
