// The whole grid at one moment: what each target offers a job, and whether it may be sent there.
import type { TargetVerdict } from '../model/explanation';
import type { JobSpec } from '../model/job';
import { counted } from '../model/units';
import type { Catalogue, Match } from './catalogue';
import type { Experience } from './experience';
import type { Entry, Ledger, Placed } from './ledger';
import { Load } from './load';
import type { Target } from './target';
import type { Login } from './types';

/** Stands for the length of a job that gives no time, and of other people's jobs. */
const TYPICAL_SECONDS = 3600;
const DEFAULT_ALLOWANCE = 10;
/** A job that has run this long has not failed at once. */
export const QUICK_MILLISECONDS = 10_000;

export interface Offer extends Match {
  verdict: TargetVerdict;
  reason: string;
  startSeconds?: number;
  score?: number;
  spareCpus?: number;
}

export type OpenOffer = Offer & { login: Login; target: Target };

export const isOpen = (offer: Offer): offer is OpenOffer => offer.verdict === 'now' || offer.verdict === 'later';

export class Grid {
  private readonly loads = new Map<number, Load>();
  private readonly placed: Placed[] = [];
  private readonly flexible = new Map<string, boolean>();
  private readonly liveByOwner = new Map<string, number>();
  private readonly liveBySubmission = new Map<number, number>();
  private readonly runningAt = new Map<number, Set<string>>();

  constructor(
    readonly catalogue: Catalogue,
    readonly experience: Experience,
    private readonly ledger: Ledger,
    readonly now: number,
  ) {
    for (const job of ledger.placed.values()) this.add(job);
  }

  /** Counts a job that has a place, or is given one in this cycle. */
  add(job: Placed): void {
    const { ownerId, submission, place } = job;
    this.placed.push(job);
    this.liveByOwner.set(ownerId, this.liveOf(ownerId) + 1);
    this.liveBySubmission.set(submission, (this.liveBySubmission.get(submission) ?? 0) + 1);
    if (this.now - (place.startedAt ?? this.now) > QUICK_MILLISECONDS) {
      this.runningAt.set(submission, (this.runningAt.get(submission) ?? new Set<string>()).add(this.resourceOf(job)));
    }
    for (const [id, load] of this.loads) {
      if (this.catalogue.logins.get(id)?.resource.name === this.resourceOf(job)) load.count(job, this.isFlexible(job));
    }
  }

  loadOf(login: Login): Load {
    let load = this.loads.get(login.id);
    if (!load) {
      load = new Load(login, this.catalogue.targetsOf(login.id), this.now);
      const isHere = (job: Placed): boolean => this.resourceOf(job) === login.resource.name;
      for (const job of this.ledger.departed.filter(isHere)) load.refund(job);
      for (const job of this.placed.filter(isHere)) load.count(job, this.isFlexible(job));
      this.loads.set(login.id, load);
    }
    return load;
  }

  resourceOf({ place }: Placed): string {
    return this.catalogue.logins.get(place.login)?.resource.name ?? '';
  }

  liveOf(ownerId: string): number {
    return this.liveByOwner.get(ownerId) ?? 0;
  }

  /** How many more of an array's jobs its own limit lets out. */
  arrayRoom({ spec, submission }: Entry): number {
    return (spec.array?.limit ?? Infinity) - (this.liveBySubmission.get(submission) ?? 0);
  }

  /** The logins that could take the job now, one for each resource. */
  loginsFor(job: Entry): Login[] {
    const matches = this.catalogue.matches(job, this.now, job.shape);
    return [...new Set(matches.flatMap(({ fits, obstacle, login }) => (fits && !obstacle && login) || []))];
  }

  /** Whether more than one resource could take the job, so that it pays to bind late. */
  isFlexible(job: Entry): boolean {
    const isFlexible = this.flexible.get(job.shape) ?? this.loginsFor(job).length > 1;
    this.flexible.set(job.shape, isFlexible);
    return isFlexible;
  }

  isPaused({ submission }: Entry, resource: string): boolean {
    return this.experience.isPaused(submission, resource, this.runningAt.get(submission) ?? new Set());
  }

  /** A site that gets through our jobs quickly is allowed more, so that it never runs dry between two looks. */
  allowance(login: Login): number {
    return login.resource.allowance ?? Math.max(DEFAULT_ALLOWANCE, this.loadOf(login).recentSuccesses);
  }

  /** Why the job cannot be sent to the target at this moment, if it cannot. */
  barrier(job: Entry, target: Target): string | undefined {
    const { login } = target;
    const load = this.loadOf(login);
    const ceiling = this.experience.ceiling(login, this.now);
    if (load.live >= ceiling) return `the site takes no more than ${counted(ceiling, 'job')} from this login`;
    const hardware = load.takenHardware(job.spec);
    if (hardware) return `other jobs hold its ${hardware}`;
    if (load.startsNow(target, job.spec)) return undefined;
    if (!login.hasQueue) return 'other jobs fill it';
    const isFull = this.isFlexible(job) && load.pendingFlexible >= this.allowance(login);
    return isFull ? `it has its allowance of ${counted(this.allowance(login), 'pending job')}` : undefined;
  }

  /** Best first. */
  offers(job: Entry): Offer[] {
    return this.catalogue
      .matches(job, this.now, job.shape)
      .map((match) => this.offer(job, match))
      .sort((a, b) => compare(sortKey(a, job.spec), sortKey(b, job.spec)));
  }

  private offer(job: Entry, match: Match): Offer {
    const { target, checks, obstacle, resource } = match;
    const failed = checks.find(({ ok }) => !ok);
    if (failed)
      return {
        ...match,
        verdict: 'never',
        reason: failed.objection ?? `${failed.what}: needs ${failed.needed}; has ${failed.offered}`,
      };
    if (obstacle || !target) return { ...match, verdict: 'unavailable', reason: obstacle ?? '' };
    if (this.isPaused(job, resource)) {
      return { ...match, verdict: 'unavailable', reason: 'Paused for this array, whose jobs fail here at once' };
    }

    const load = this.loadOf(target.login);
    const [free, pending] = [load.freeCpus(target), load.pendingCpus(target)];
    const barrier = this.barrier(job, target);
    const startsNow = !barrier && load.startsNow(target, job.spec);
    const backlog = Math.max(job.spec.cpus, job.spec.cpus + pending - free) / target.cpus;
    const startSeconds = startsNow ? 0 : Math.ceil(backlog * TYPICAL_SECONDS);
    const runSeconds = Math.ceil((job.spec.timeSeconds ?? TYPICAL_SECONDS) / (target.login.resource.speed ?? 1));
    const state = `${free} of ${counted(target.cpus, 'cpu')} free${pending ? `, ${pending} asked for` : ''}`;
    return {
      ...match,
      verdict: startsNow ? 'now' : 'later',
      reason: startsNow ? `Can start now: ${state}` : `Busy: ${state}${barrier ? `; ${barrier}` : ''}`,
      startSeconds,
      score: startSeconds + runSeconds,
      spareCpus: free - pending,
    };
  }
}

const VERDICT_ORDER: Record<TargetVerdict, number> = { now: 0, later: 1, unavailable: 2, never: 3 };

/** A Rank chooses among the targets that can start the job, and only then among the busy ones. */
function sortKey({ verdict, rank, score, spareCpus, target, checks }: Offer, spec: JobSpec): number[] {
  return [
    spec.rank ? VERDICT_ORDER[verdict] : Math.max(VERDICT_ORDER[verdict], VERDICT_ORDER.later),
    target ? checks.filter(({ ok }) => !ok).length : Infinity,
    -(rank ?? 0),
    score ?? 0,
    -(spareCpus ?? 0),
    spec.timeSeconds || verdict === 'never' ? 0 : -(target?.partition.maxTimeSeconds ?? Infinity),
    target?.partition.isDefault ? 0 : 1,
    -(target?.cpus ?? 0),
  ];
}

function compare(a: number[], b: number[]): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : (a[at] as number) - (b[at] as number);
}
