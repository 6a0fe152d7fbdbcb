// An invented cluster: its queue, its work directory, and the truth about what ran.
import { attemptId } from '../../server/model/ids';
import type { Launch } from '../../server/model/launch';
import { CLAIM_TAKEN } from '../../server/model/native';
import { nativeName } from '../../server/translators/directives';
import type { Clock } from './clock';
import type { Dice } from './dice';
import type { Scheduler } from './scheduler';

/** `killed`: with its wrapper, from outside. `forgotten`: the scheduler lost its state, and the job with it. */
export type Ending =
  'exit' | 'memory' | 'walltime' | 'preempted' | 'requeued' | 'nodeFailure' | 'killed' | 'cancelled' | 'forgotten';

/** One start of a user's command. */
export interface Run {
  job: string;
  attempt: string;
  startedAt: number;
  endedAt?: number;
  ending?: Ending;
  code?: number;
  /** What the wrapper wrote as it ended. */
  mark?: string;
}

export interface NativeJob {
  number: number;
  name: string;
  /** Undefined for a job that the account's owner submitted by hand. */
  launch?: Launch;
  slot: number;
  isArray: boolean;
  state: 'pending' | 'held' | 'running' | 'suspended' | 'ended';
  run?: Run;
  ending?: Ending;
  /** Of the wrapper. */
  status: number;
  /** Whether it has ended, but stays in the queue until it is cancelled. */
  lingers: boolean;
  /** As given with its cancellation. */
  reason?: string;
}

export interface Folder {
  claim?: 'wrapper' | 'broker';
  claimedBy?: number;
  started?: string;
  exit?: string;
  hasOutput?: boolean;
  isDiscarded?: boolean;
}

const FIRST_NUMBER = 100;
const UNMARKED: Ending[] = ['nodeFailure', 'killed', 'forgotten'];
const HOUR = 3_600_000;

export class Cluster {
  queue: NativeJob[] = [];
  readonly history: NativeJob[] = [];
  readonly runs: Run[] = [];
  /** By token, once their files are written. */
  readonly launches: Map<string, Launch> = new Map();
  /** By attempt. */
  readonly folders: Map<string, Folder> = new Map();
  /** What the broker did to jobs that are not its own. */
  readonly trespasses: string[] = [];
  readonly keepsHistory: boolean;
  isRough = true;
  private nextNumber = FIRST_NUMBER;
  private readonly skew: number;

  constructor(
    readonly scheduler: Scheduler,
    private readonly clock: Clock,
    private readonly dice: Dice,
  ) {
    this.keepsHistory = dice.chance(0.7);
    this.skew = dice.pick([0, 0, -4000, 4000, -HOUR, HOUR]);
    this.note(`${this.keepsHistory ? 'keeps a' : 'has no'} history, and its clock is off by ${this.skew / 1000} s`);
  }

  folder(attempt: string): Folder {
    const folder = this.folders.get(attempt) ?? {};
    this.folders.set(attempt, folder);
    return folder;
  }

  knows(attempt: string): boolean {
    return [...this.queue, ...this.history].some(({ run }) => run?.attempt === attempt);
  }

  hasEnded(attempt: string): boolean {
    return this.runs.some((run) => run.attempt === attempt && run.ending);
  }

  /** Returns the job's number, or undefined for "too many jobs". */
  submit(token: string, isHeld = false): number | undefined {
    if (this.isRough && this.dice.chance(0.05)) return undefined;
    const launch = this.launches.get(token) as Launch;
    const number = this.nextNumber++;
    for (const at of launch.jobs.keys()) {
      const job = this.add({ number, name: nativeName(token), launch, slot: at + 1, isArray: launch.jobs.length > 1 });
      if (isHeld) job.state = 'held';
      else this.startSoon(job);
    }
    return number;
  }

  control(action: 'cancel' | 'hold' | 'release', job: NativeJob): void {
    if (!job.launch) this.trespasses.push(`${action} of job ${job.number}`);
    else if (action === 'hold' && job.state === 'pending') job.state = 'held';
    else if (action === 'release' && job.state === 'held') this.startSoon(job);
    else if (action === 'cancel' && job.lingers) this.leave(Object.assign(job, { lingers: false }));
    else if (action === 'cancel' && job.state !== 'ended') this.end(job, 'cancelled');
  }

  /** The scheduler starts afresh. Its numbers come again, for the broker's jobs and for others of the same account. */
  forget(): void {
    this.note('loses its state');
    const jobs = this.queue.filter(({ state }) => state !== 'ended');
    for (const job of jobs) this.end(job, 'forgotten');
    this.queue = [];
    this.nextNumber = FIRST_NUMBER;
    for (let left = this.dice.below(4); left > 0; left--) {
      const job = this.add({ number: this.nextNumber++, name: 'by|hand', slot: 1, isArray: false });
      job.state = this.dice.pick(['pending', 'running']);
    }
  }

  private add(job: Pick<NativeJob, 'number' | 'name' | 'launch' | 'slot' | 'isArray'>): NativeJob {
    const added: NativeJob = { ...job, state: 'pending', status: 0, lingers: false };
    this.queue.push(added);
    return added;
  }

  private startSoon(job: NativeJob): void {
    job.state = 'pending';
    this.clock.after(
      this.dice.upTo(this.dice.chance(0.1) ? 120 : 15),
      () => job.state === 'pending' && this.start(job),
    );
  }

  private start(job: NativeJob): void {
    if (this.isRough && this.dice.chance(0.05)) {
      this.note(`job ${job.number} is shown as running, but does not start`);
      job.state = 'running';
      this.clock.after(this.dice.upTo(20), () => job.state === 'running' && this.startSoon(job));
      return;
    }
    const { token, jobs } = job.launch as Launch;
    const attempt = attemptId(token, job.slot);
    const folder = this.folder(attempt);
    if (this.scheduler.sharesFiles && folder.claim) {
      this.note(`job ${job.number} finds the claim of ${attempt} taken`);
      this.leave(Object.assign(job, { state: 'ended', ending: 'exit', status: CLAIM_TAKEN }));
      return;
    }
    const run: Run = { job: jobs[job.slot - 1]?.id as string, attempt, startedAt: this.clock.now };
    this.runs.push(run);
    Object.assign(job, { run, state: 'running' });
    this.note(`job ${job.number} runs ${run.job} as ${attempt}`);
    if (this.scheduler.sharesFiles) {
      Object.assign(folder, { claim: 'wrapper', claimedBy: job.number });
      this.write(folder, { started: this.stamp(run.startedAt, 'n0') });
    }
    const length = this.dice.upTo(40);
    const ending = this.isRough && this.dice.chance(0.3) ? this.dice.pick(this.scheduler.mishaps) : 'exit';
    if (this.dice.chance(0.1))
      this.clock.after(length / 2, () => run.ending || Object.assign(job, { state: 'suspended' }));
    this.clock.after(length, () => run.ending || this.end(job, ending));
  }

  private end(job: NativeJob, ending: Ending): void {
    if (job.run && !job.run.ending) this.conclude(job, job.run, ending);
    if (ending === 'requeued') {
      this.startSoon(job);
      return;
    }
    Object.assign(job, { state: 'ended', ending, lingers: this.scheduler.lingering.includes(ending) });
    if (!job.lingers && ending !== 'forgotten') this.leave(job);
  }

  /** Whatever stops it, the command exits with 0, as a parent does whose child was killed. */
  private conclude(job: NativeJob, run: Run, ending: Ending): void {
    const code = ending === 'exit' ? this.dice.pick([0, 0, 0, 3]) : 0;
    const isMarked = ending === 'exit' || (this.scheduler.warns && !UNMARKED.includes(ending));
    const mark = isMarked ? `code ${code} ${ending === 'exit' || ending === 'memory' ? '-' : 'stopped'}` : undefined;
    Object.assign(run, { endedAt: this.clock.now, ending, code, mark });
    job.status = mark === 'code 0 -' ? 0 : 1;
    this.note(`${run.attempt} ends: ${ending}, ${mark ?? 'without a mark'}`);
    if (!mark) return;
    const folder = this.folder(run.attempt);
    this.write(folder, { started: this.stamp(run.startedAt, 'n0'), exit: this.stamp(this.clock.now, mark) }, () =>
      this.clock.after(this.dice.chance(0.2) ? this.dice.upTo(5) : 0, () => Object.assign(folder, { hasOutput: true })),
    );
  }

  /** A shared file system shows a file late. */
  private write(folder: Folder, marks: Folder, then?: () => void): void {
    const show = (): void => {
      Object.assign(folder, marks);
      then?.();
    };
    if (this.scheduler.sharesFiles && this.dice.chance(0.1)) this.clock.after(this.dice.upTo(60), show);
    else show();
  }

  private leave(job: NativeJob): void {
    const { listedSeconds, historySeconds } = this.scheduler;
    const within = (seconds: number, action: () => void): void =>
      seconds ? this.clock.after(seconds * 1000, action) : action();
    if (this.keepsHistory) within(historySeconds, () => this.history.push(job));
    within(listedSeconds, () => {
      this.queue = this.queue.filter((other) => other !== job);
    });
  }

  private stamp(at: number, text: string): string {
    return `${((at + this.skew) / 1000).toFixed(3)} ${text}`;
  }

  private note(text: string): void {
    this.clock.note(`${this.scheduler.kind}: ${text}`);
  }
}
