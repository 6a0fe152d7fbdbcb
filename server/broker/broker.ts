import { type Ad, Allowance, evaluate, isTrue, rankOf } from '../classad';
import type { Explanation } from '../model/explanation';
import type { JobSpec } from '../model/job';
import { sum } from '../model/lists';
import type { Priority, Share } from '../model/policy';
import { specAt } from './access';
import { couldRun, explain, matchesOf, targetsFor } from './explain';
import { parsed } from './expressions';
import type { Lessons } from './forecast/forecaster';
import { Grid } from './grid';
import type { Entry } from './ledger';
import type { Snapshot } from './milp/types';
import { chooseMoves } from './moving';
import { rankOffers } from './offers';
import { Placing } from './placing';
import { choosePreemptions } from './preempting';
import { Rules } from './rules';
import type { Shape } from './shape';
import { snapshotOf } from './snapshot';
import { SURVEY_WAIT_MILLISECONDS, Surveying } from './surveying';
import { siteOf } from './target';
import type { Change, Decisions, Demand, Dispatch, Job, Login, PilotWork, Probe, User } from './types';
import { Watching } from './watching';

const FRESH_MILLISECONDS = 1000;
const CYCLE_MILLISECONDS = 1000;
const EXPLAINED_BATCHES = 50;

/** New rules count every job afresh, so they are not made without need. */
const differ = (a: object, b: object): boolean => JSON.stringify(a) !== JSON.stringify(b);

export interface ResourceLoad {
  resource: string;
  cpus: number;
  busyCpus: number;
  waitingJobs: number;
}

export interface ExpressionMatch {
  resource: string;
  target: string;
  matches: boolean;
  rank: number;
  ad: Ad;
}

/** Every decision and its explanation. It does no I/O and reads no clock. */
export class Broker {
  private readonly grid = new Grid();
  private readonly surveying = new Surveying(this.grid);
  private readonly watching = new Watching(this.grid);
  private users: User[] = [];
  private registered: number[] = [];

  apply(...changes: Change[]): void {
    for (const change of changes) this.applyOne(change);
  }

  /** The jobs that are dispatched have their places from now on. */
  decide(now: number): Decisions {
    const { grid } = this;
    const { ledger } = grid;
    if (!ledger.batches.size && !ledger.pending.size)
      return { dispatches: [], moves: [], preemptions: [], probes: [], surveys: [] };

    grid.advance(now);
    this.watching.run();
    const surveys = this.surveying.ask();
    let isWaiting = false;
    const dispatches = new Placing(grid, (job) => {
      const waits = this.surveying.isAwaitedBy(job);
      isWaiting ||= waits;
      return !waits;
    }).run();
    return {
      dispatches,
      moves: isWaiting ? [] : chooseMoves(grid),
      preemptions: isWaiting ? [] : choosePreemptions(grid),
      probes: [...ledger.shapes.values()].flatMap((shape) =>
        shape.needs.length && shape.queued ? this.probesFor(shape) : [],
      ),
      surveys,
      nextAt: now + (isWaiting ? SURVEY_WAIT_MILLISECONDS / 3 : CYCLE_MILLISECONDS),
    };
  }

  /** For any job, whether or not the broker has it. */
  explain(job: Job, now: number, inFull = true): Explanation {
    return explain(this.entryOf(job), this.grid.advance(now), inFull);
  }

  /** The explanation's `runnable`, without the cost of the rest. */
  couldRun(job: Job, now: number): boolean {
    const grid = this.grid.advance(now);
    return couldRun(grid.shapeOf(this.entryOf(job)), grid);
  }

  /** Why the first job of some batches is still queued: the oldest, the newest, and each user's next. */
  waits(now: number): { job: string; reason: string }[] {
    const grid = this.grid.advance(now);
    const batches = [...grid.ledger.batches.values()];
    const some = [batches, batches.slice(-EXPLAINED_BATCHES), grid.ledger.lines.heads()].flatMap((list) =>
      list.slice(0, EXPLAINED_BATCHES),
    );
    return [...new Set(some)].map(({ first, jobs: [id = first.id] }) => ({
      job: id,
      reason: explain({ ...first, id }, grid, false).summary,
    }));
  }

  /** Of those that are queued. */
  priorities(ids: string[], now: number): Map<string, Priority> {
    const { ledger } = this.grid.advance(now);
    const entries = ids.flatMap((id) => ledger.queued.get(id)?.entry ?? []);
    return new Map(entries.map((entry) => [entry.id, ledger.priority(entry, now)]));
  }

  /** By job, for those that have one. */
  reservedStarts(): Map<string, number> {
    return new Map(
      this.grid.holds
        .all()
        .flatMap(({ job, promisedAt = Infinity }) => (promisedAt < Infinity ? [[job.id, promisedAt]] : [])),
    );
  }

  /** What the MILP plans. Its answer comes back as a change. */
  snapshot(now: number): Snapshot {
    return snapshotOf(this.grid.advance(now));
  }

  /** By resource, what has been learned of its waits, where that has changed since the last call. */
  takeLessons(): [string, Lessons][] {
    return this.grid.forecaster.takeUnsaved();
  }

  shares(now: number): Share[] {
    return this.grid.advance(now).ledger.shares.byProject();
  }

  /** What would be sent to each target that fits. */
  candidates(demand: Demand, now: number): Dispatch[] {
    const { ledger } = this.grid;
    const spec = ledger.rules.timed(demand.spec);
    return matchesOf(ledger.shapeOf({ ...demand, spec }), this.grid.advance(now))
      .filter(({ fits }) => fits)
      .map(({ target: { login, partition } }) => ({
        login,
        partition: partition.name,
        spec: specAt(login, spec),
        jobs: [],
      }));
  }

  /** The queued jobs that a cluster with pilots could run, at the best target of each such cluster. */
  pilotWork(now: number): PilotWork[] {
    const grid = this.grid.advance(now);
    if (![...grid.catalogue.clusters.values()].some(({ pilotSeconds }) => pilotSeconds)) return [];
    return [...grid.ledger.batches.values()].flatMap(({ first: job, jobs }) => {
      if (grid.isClosed(job.shape) || grid.ledger.gauges.shortOf(job.shape.claims)) return [];
      const matches = grid.catalogue
        .clusterMatches(grid.shapeOf(job), now)
        .filter(({ target }) => grid.isForPilots(job, target) && !grid.policyBarrier(job, target));
      const best = new Map(
        rankOffers(job, matches, grid)
          .toReversed()
          .map(({ target }) => [target.login, target.partition.name]),
      );
      const ids = best.size ? [...jobs].slice(0, Math.max(0, grid.turnsLeft(job))) : [];
      return Array.from(best, ([login, partition]) => ({
        login,
        partition,
        spec: specAt(login, job.spec),
        jobs: ids,
        ownerId: job.ownerId,
      }));
    });
  }

  /** Whether each target that the user may use meets the spec's own requirements, and its rank. Best first. */
  matchExpression(ownerId: string, spec: JobSpec, now: number): ExpressionMatch[] {
    const shape = this.grid.ledger.shapeOf({ ownerId, spec, avoid: [] });
    const options = { now, allowance: new Allowance() };
    return targetsFor(shape, this.grid)
      .map(({ login, partition, ad }) => ({
        resource: login.resource.name,
        target: partition.name,
        matches: isTrue(evaluate(parsed(spec.requirements ?? 'true'), shape.ad, ad, options)),
        rank: rankOf(evaluate(parsed(spec.rank ?? '0'), shape.ad, ad, options)),
        ad,
      }))
      .sort((a, b) => Number(b.matches) - Number(a.matches) || b.rank - a.rank);
  }

  /** What to look for before an explanation can be relied on. */
  probes(demand: Demand, now: number): Probe[] {
    const shape = this.grid.ledger.shapeOf(demand);
    this.grid.now = now;
    return shape.needs.length ? this.probesFor(shape, FRESH_MILLISECONDS) : [];
  }

  /** Each resource as its latest survey and our own records have it, and under the name "" the broker's queue. */
  loads(now: number): ResourceLoad[] {
    const grid = this.grid.advance(now);
    const resources = [...grid.catalogue.sites.values()].flatMap((logins) => {
      const [login] = logins
        .filter(({ survey, machine }) => survey && !machine)
        .sort((a, b) => b.surveyedAt - a.surveyedAt);
      if (!login) return [];
      const { spaces, pending } = grid.loadOf(login);
      const waitingJobs = Math.max(
        pending,
        sum(login.survey?.partitions ?? [], (partition) => partition.pendingJobs),
      );
      const cpus = sum(spaces, ({ node }) => node.cpus);
      return { resource: login.resource.name, cpus, busyCpus: cpus - sum(spaces, (space) => space.cpus), waitingJobs };
    });
    return [...resources, { resource: '', cpus: 0, busyCpus: 0, waitingJobs: grid.ledger.queued.size }];
  }

  private entryOf(job: Job): Entry {
    const { ledger } = this.grid;
    return ledger.queued.get(job.id)?.entry ?? ledger.entryOf(job);
  }

  private probesFor(shape: Shape, trust?: number): Probe[] {
    const { catalogue, now } = this.grid;
    return catalogue.probes(shape, matchesOf(shape, this.grid), now, trust);
  }

  private applyOne(change: Change): void {
    const { grid } = this;
    const { catalogue, ledger, experience } = grid;
    switch (change.kind) {
      case 'registry':
        for (const id of this.registered) if (!change.logins.some((login) => login.id === id)) this.removeLogin(id);
        this.registered = change.logins.map(({ id }) => id);
        catalogue.resources = change.resources;
        for (const login of change.logins) this.setLogin(login);
        if (differ(change.users, this.users)) ledger.setRules(new Rules(ledger.rules.policy, change.users));
        this.users = change.users;
        break;
      case 'policy':
        if (differ(change.policy, ledger.rules.policy)) ledger.setRules(new Rules(change.policy, this.users));
        break;
      case 'usage':
        ledger.shares.addUsage(change.ownerId, change.project, change.cpuSeconds, change.at);
        break;
      case 'ran':
        ledger.learn({ spec: change.spec, kind: ledger.historyOf(change.ownerId).kindOf(change.spec) }, change.seconds);
        break;
      case 'lessons':
        grid.forecaster.recall(change.resource, change.lessons);
        break;
      case 'plan':
        ledger.lines.follow(change.jobs);
        grid.planGap = change.gap;
        break;
      case 'login':
        this.setLogin(change.login);
        break;
      case 'probed': {
        catalogue.setFound(change.login, change.needs, change.found, change.at);
        const login = catalogue.logins.get(change.login);
        if (login) grid.touch(siteOf(login));
        break;
      }
      case 'busy': {
        const live = [...ledger.placed.values()].filter(
          ({ place }) => place.login === change.login && place.acceptedAt !== undefined,
        );
        experience.noteBusy(change.login, live.length, change.refused, change.at);
        break;
      }
      case 'job': {
        this.watching.note(change.job);
        const before = ledger.set(change.job);
        const after = ledger.placed.get(change.job.id);
        for (const job of [before, after]) if (job) grid.touch(job.site);
        break;
      }
      case 'left': {
        const job = ledger.remove(change.id, change.at, change.result === 'success');
        grid.forecaster.forget(change.id);
        if (job) grid.release(job);
        if (job?.spec.array && change.result) experience.noteResult(job.submission, job.site, change.result);
        break;
      }
      case 'forget':
        experience.forget(change.submission);
    }
  }

  private setLogin(login: Login): void {
    const { grid } = this;
    const { catalogue, ledger } = grid;
    const before = catalogue.logins.get(login.id);
    this.surveying.answered(login.id);
    grid.retire(login.id);
    catalogue.setLogin(login);
    for (const { cpus } of catalogue.targetsOf(login.id)) ledger.balance.widest = Math.max(ledger.balance.widest, cpus);
    grid.touch(siteOf(login));
    if (login.hasQueue) grid.experience.noteSurvey(catalogue.targetsOf(login.id));
    // After a restart, jobs are known before their logins are, or before a machine has said how large it is.
    const uncounted = before?.survey ? [] : [...ledger.at(''), ...ledger.at(siteOf(login))];
    for (const job of uncounted) if (job.place.login === login.id) ledger.set(job);
  }

  private removeLogin(id: number): void {
    this.surveying.answered(id);
    this.grid.retire(id);
    this.grid.experience.forgetTargets(this.grid.catalogue.targetsOf(id));
    this.grid.catalogue.removeLogin(id);
  }
}
