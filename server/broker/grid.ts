// The whole grid as it stands: what each target offers a job, and whether the job may be sent there.
import { isOpenAt } from '../model/hours';
import { suitsPilot } from '../model/pilots';
import { DEFAULT_ALLOWANCE, type QueueRule } from '../model/policy';
import { counted, formatDuration } from '../model/units';
import { bookingAgainst, describeBooking } from './bookings';
import { Catalogue, isUsable, type Match, obstacleAt } from './catalogue';
import { Experience } from './experience';
import { Forecaster } from './forecast/forecaster';
import { claimsAt, GridHolds } from './holds';
import { type Entry, Ledger, type Placed } from './ledger';
import { Load } from './load';
import { Vacancies } from './matching';
import type { Space } from './packing';
import type { Shape } from './shape';
import { keeperOf, siteOf, type Target } from './target';
import type { Login } from './types';

/** A job that has run this long has not failed at once. */
export const QUICK_MILLISECONDS = 10_000;
const RECOUNT_MILLISECONDS = 5000;

export interface Barrier {
  /**
   * `room`, `limit` and `booking` can be waited for with a reserved start. Only `booking` and `other` may lift while the
   * target stays the same.
   */
  kind: 'room' | 'ending' | 'hold' | 'limit' | 'booking' | 'other';
  text: string;
}

export class Grid {
  readonly catalogue: Catalogue = new Catalogue();
  readonly ledger: Ledger = new Ledger(this.catalogue);
  readonly holds: GridHolds = new GridHolds(this.ledger, ({ job, target }) => {
    this.changedSites.add(siteOf(target.login));
    // What it waited for may have been a limit, which no machine's news tells of.
    this.shapeOf(job).stuck = undefined;
  });
  readonly experience: Experience = new Experience();
  readonly forecaster: Forecaster = new Forecaster();
  readonly vacancies: Vacancies<Target> = new Vacancies();
  now = 0;
  /** Of the plan that the order follows. */
  planGap: number | undefined;
  /** A cluster's last for one moment, and a machine's until its jobs or its ad change. */
  private readonly loads = new Map<number, Load>();
  private readonly changedSites = new Set<string>();
  private readonly closed = new Map<QueueRule, boolean>();

  /** Brings everything that depends on the time, or on what has changed, up to this moment. */
  advance(now: number): this {
    this.now = now;
    this.closed.clear();
    this.ledger.tick(now);
    this.ledger.advance(now);
    for (const id of this.catalogue.clusters.keys()) this.loads.delete(id);
    return this.reopen();
  }

  /** Makes news of the machines that may have gained room. */
  reopen(): this {
    for (const site of this.changedSites) {
      for (const login of this.catalogue.sites.get(site) ?? []) this.updateVacancy(login, true);
    }
    this.changedSites.clear();
    return this;
  }

  /** A site has changed in a way that may give it room. */
  touch(site: string): void {
    this.changedSites.add(site);
    for (const { id } of this.catalogue.sites.get(site) ?? []) this.loads.delete(id);
  }

  /** A job has left its place. A limit that it counted against may span other resources. */
  release({ site, shape }: Placed): void {
    this.touch(site);
    for (const other of shape.rules.sharingLimitsWith(site)) this.touch(other);
  }

  /** Before a login is replaced or removed. */
  retire(id: number): void {
    this.loads.delete(id);
    for (const target of this.catalogue.targetsOf(id)) this.vacancies.close(target);
  }

  /** Gives a queued job its place. */
  place(job: Entry, target: Target): void {
    this.holds.charge(job, target, this.now);
    this.charge(job, target);
    this.ledger.set({ ...job, place: { login: target.login.id, partition: target.partition.name } });
  }

  /** Takes the room that a job will need. For a job that is not in the ledger there, `touch` gives it back. */
  charge(job: Entry, { login, partition }: Target): void {
    const place = { login: login.id, partition: partition.name };
    for (const other of this.catalogue.sites.get(siteOf(login)) ?? []) {
      this.loadOf(other).count({ spec: job.spec, place }, () => this.isFlexible(job));
      this.updateVacancy(other, false);
    }
  }

  loadOf(login: Login): Load {
    let load = this.loads.get(login.id);
    if (!load) {
      load = new Load(login, this.catalogue.targetsOf(login.id), this.now);
      for (const job of this.ledger.departed.get(siteOf(login)) ?? []) load.refund(job);
      for (const job of this.ledger.at(siteOf(login))) load.count(job, () => this.isFlexible(job));
      this.loads.set(login.id, load);
    }
    return load;
  }

  /** A task keeps to its planned resource for as long as that could run it. */
  shapeOf({ shape, planned }: Entry): Shape {
    return planned && this.choices(planned) ? planned : shape;
  }

  /** The logins of the clusters that could take the job now. */
  clustersFor(shape: Shape): Login[] {
    const usable = this.catalogue.clusterMatches(shape, this.now).filter(isUsable);
    return [...new Set(usable.map(({ target }) => target.login))];
  }

  /** How many sites could take the job, counting two machines at most. */
  choices(shape: Shape): number {
    if (!shape.machineSites || Math.abs(this.now - shape.machineSites.at) > RECOUNT_MILLISECONDS) {
      const count = this.catalogue.machineMatches(shape, this.now, 2, isUsable).filter(isUsable).length;
      shape.machineSites = { at: this.now, count: Math.min(count, 2) };
    }
    return this.clustersFor(shape).length + shape.machineSites.count;
  }

  /** Whether more than one site could take the job, so that it pays to bind late. */
  isFlexible(job: Entry): boolean {
    return this.choices(this.shapeOf(job)) > 1;
  }

  isPaused({ submission }: Entry, site: string): boolean {
    const keepsRunning = ({ place }: Placed): boolean => this.now - (place.startedAt ?? this.now) > QUICK_MILLISECONDS;
    const runningAt = (): string[] => [...this.ledger.of(submission)].filter(keepsRunning).map((job) => job.site);
    return this.experience.isPaused(submission, site, runningAt);
  }

  isClosed({ queue }: Shape): boolean {
    if (!queue?.hours) return false;
    const isClosed = this.closed.get(queue) ?? !queue.hours.some((hours) => isOpenAt(hours, this.now));
    this.closed.set(queue, isClosed);
    return isClosed;
  }

  /** Whether a rule keeps the job from every target. */
  isHeldBack(job: Entry): boolean {
    return this.isClosed(job.shape) || this.turnsLeft(job) <= 0 || !!this.ledger.gauges.shortOf(job.shape.claims);
  }

  /** How many more jobs the array's own limit and the workflow's cap let out. */
  turnsLeft({ spec, submission, task }: Entry): number {
    if (!spec.array?.limit && !task?.cap) return Infinity;
    const placed = this.ledger.of(submission);
    const ofArray =
      task && spec.array?.limit ? [...placed].filter((job) => job.task?.name === task.name).length : placed.size;
    return Math.min((spec.array?.limit ?? Infinity) - ofArray, (task?.cap ?? Infinity) - placed.size);
  }

  /** A site that gets through our jobs quickly is allowed more, so that it never runs dry between two looks. */
  allowance(login: Login): number {
    return login.resource.allowance ?? Math.max(DEFAULT_ALLOWANCE, this.loadOf(login).recentSuccesses);
  }

  isForPilots({ spec }: Entry, { login, partition }: Target): boolean {
    return login.pilotSeconds !== undefined && suitsPilot(spec, login.pilotSeconds, partition);
  }

  /** Why the job cannot be sent to a target that suits it at this moment, if it cannot. */
  barrier(job: Entry, { target }: Pick<Match, 'target'>): Barrier | undefined {
    const { login } = target;
    const { spec } = job;
    const other = (text: string): Barrier => ({ kind: 'other', text });
    if (this.isForPilots(job, target)) return other('it is left for a pilot');
    if (this.isClosed(job.shape)) return other('its queue is closed');
    if (this.endsTooSoon(job, target))
      return { kind: 'ending', text: `it has only ${formatDuration(this.secondsLeft(login))} left` };
    const byPolicy = this.policyBarrier(job, target);
    if (byPolicy) return byPolicy;

    const load = this.loadOf(login);
    const ceiling = this.experience.ceiling(login, this.now);
    if (load.live >= ceiling) return other(`the site takes no more than ${counted(ceiling, 'job')} from this login`);
    if (!load.startsNow(target, spec)) {
      if (!login.hasQueue && load.pending >= (login.backlog ?? 0)) return { kind: 'room', text: 'other jobs fill it' };
      if (login.hasQueue && load.pendingFlexible >= this.allowance(login) && this.isFlexible(job)) {
        return other(`it has its allowance of ${counted(this.allowance(login), 'pending job')}`);
      }
    }
    const hold = this.holds.against(job, claimsAt(job, target), this.now);
    return (
      hold && {
        kind: 'hold',
        text: `it would delay the reserved start of job ${hold.job.id}${spec.timeSeconds ? '' : ', since it gives no time'}`,
      }
    );
  }

  endsTooSoon({ spec }: Entry, { login }: Target): boolean {
    return (spec.timeSeconds ?? 0) >= this.secondsLeft(login);
  }

  policyBarrier(job: Entry, target: Target): Barrier | undefined {
    const booking = bookingAgainst(job, target, this.ledger, this.now);
    if (booking) return { kind: 'booking', text: describeBooking(booking, job) };
    const short = this.ledger.gauges.shortOf(job.shape.claimsAt(target.login));
    return short && { kind: 'limit', text: `other jobs fill ${short.label()}` };
  }

  /** By numbers alone, and never wrongly false. */
  mayHaveRoom(job: Entry, target: Target): boolean {
    const { spec } = job;
    if (target.login.backlog) return true;
    const fits = ({ cpus, memoryBytes }: Space): boolean => cpus >= spec.cpus && memoryBytes >= (spec.memoryBytes ?? 0);
    return this.loadOf(target.login).spaces.some(fits) && this.holds.leavesCpus(job, target, this.now);
  }

  private secondsLeft({ endsAt = Infinity }: Login): number {
    return (endsAt - this.now) / 1000;
  }

  private updateVacancy(login: Login, mayHaveGained: boolean): void {
    if (login.hasQueue) return;
    const load = this.loadOf(login);
    for (const target of this.catalogue.targetsOf(login.id)) {
      const hasRoom = load.freeCpus(target) > load.pendingCpus(target) || load.pending < (login.backlog ?? 0);
      if (!hasRoom || obstacleAt(login)) this.vacancies.close(target);
      else if (mayHaveGained) this.vacancies.open(target, target.ad, keeperOf(login));
    }
  }
}
