// The life of the agent's jobs, from an accepted claim to a stored report.

import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim, Held, Orders, Report } from '../model/agent';
import { leavingSeconds } from '../model/checkpoint';
import { messageOf } from '../model/errors';
import { totalMemory } from '../model/job';
import { Backlog } from './backlog';
import type { Batches } from './batches';
import type { Home } from './home';
import { type Batch, type Imposed, type Job, tasksOf } from './job';
import type { Lease } from './lease';
import type { Link } from './link';
import { Rest } from './rest';
import { bareReport, Results } from './results';
import type { Capacity, Slots } from './slots';
import type { Workplace } from './workplace';

/** While jobs wait to start, news is gathered for this long, since telling it costs more than a short job. */
const GATHER_MILLISECONDS = 300;
/** Jobs that were asked for ahead go back if none has started for this long. */
const STALL_MILLISECONDS = 3000;
const WATCH_MILLISECONDS = 500;

const INTERRUPTED: Imposed = { cause: 'nodeFailure', message: 'It was stopped while its agent was away.' };

/** The most that a job's checkpoint may keep the machine's owner waiting. */
const EVICTION_SECONDS = 120;

function allowCheckpoint(job: Job, mostSeconds: number): void {
  const { checkpoint } = job.batch.launch.spec;
  job.leavesBy ??= checkpoint && Date.now() + Math.min(leavingSeconds(checkpoint), mostSeconds) * 1000;
}

export interface Parts {
  home: Home;
  link: Link;
  lease: Lease;
  slots: Slots;
  workplace: Workplace;
  batches: Batches;
  say(text: string): void;
}

export class Work extends EventEmitter<{ news: [] }> {
  /** All that the server is told of. */
  readonly jobs: Map<string, Job> = new Map();
  readonly running: Set<Job> = new Set();
  readonly rest: Rest = new Rest();
  private readonly waiting = new Set<Job>();
  private readonly ahead: Backlog;
  private readonly results: Results;
  private ungathered: Job[] = [];
  private gathering: NodeJS.Timeout | undefined;
  private movedAt = 0;

  constructor(private readonly parts: Parts) {
    super();
    this.ahead = new Backlog(parts.slots.whole.cpus);
    this.results = new Results(parts.workplace, parts.link, () => this.emit('news'), parts.say);
  }

  get backlog(): number {
    return this.ahead.size(Date.now());
  }

  /** Takes up what an earlier run of the agent left. */
  async recover(): Promise<void> {
    const { home, workplace, slots } = this.parts;
    const jobs = home.savedClaims().flatMap((claim) => [...(this.add(claim)?.jobs ?? [])]);
    const holders = home.gpuHolders();
    for (const job of jobs) {
      const { task, batch } = job;
      const marks = await workplace.marks([task]).catch(() => undefined);
      job.startedAt = marks?.get(task.id)?.started?.at;
      if (job.startedAt === undefined) {
        await workplace.signal([task], 'kill');
        this.giveBack([job], 'Its agent was restarted before it began.');
        continue;
      }
      const { spec } = batch.launch;
      const gpus = slots.whole.gpus.filter(({ id }) => holders[id] === task.id);
      const slot = { cpus: spec.cpus, memoryBytes: totalMemory(spec) ?? 0, gpus };
      slots.occupy(slot);
      job.imposed = INTERRUPTED;
      void this.follow(job, slot, Promise.resolve(false));
    }
  }

  /** `refusal` gives the reason, if there is one, for which a claim goes back. */
  claim(claim: Claim, refusal: (batch: Batch) => string | undefined): void {
    const batch = this.add(claim);
    if (!batch) return;
    const reason = refusal(batch) ?? (this.parts.slots.couldHold(batch.launch.spec) ? undefined : 'It is too small.');
    if (reason === undefined) void this.stage(batch);
    else {
      this.parts.say(`Refused job ${claim.launch.submission}. ${reason}`);
      this.refuse(batch, `The machine refused the claim. ${reason}`);
    }
  }

  obey({ stop, leave, withdraw, forget, suspend }: Orders): void {
    const named = (ids: string[]): Job[] => ids.flatMap((id) => this.jobs.get(id) ?? []);
    for (const job of named(forget)) {
      job.isForgotten = true;
      this.jobs.delete(job.task.id);
      if (job.phase === 'running') void this.halt([job]);
      else this.forget(job);
    }
    this.giveBack(named(withdraw), 'Withdrawn.');
    for (const job of named(leave)) allowCheckpoint(job, Infinity);
    this.stop(named(stop));
    const paused = new Set(suspend);
    for (const [id, job] of this.jobs) job.isPausedByUser = paused.has(id);
  }

  held(): Held[] {
    return [...this.jobs.values()]
      .filter(({ report }) => !report)
      .map(({ task: { id }, startedAt, isStopping, suspendedAt, isPausedByUser, vitals, checkpoint }) => ({
        id,
        vitals,
        checkpoint,
        startedAt,
        isEnding: isStopping,
        isSuspendedByOwner: suspendedAt !== undefined || undefined,
        isPausedByUser: isPausedByUser || undefined,
      }));
  }

  reports(): Report[] {
    return [...this.jobs.values()].flatMap(({ report }) => report ?? []);
  }

  /** The server has stored these. */
  acknowledge(reports: Report[]): void {
    for (const { id } of reports) {
      const job = this.jobs.get(id);
      this.jobs.delete(id);
      if (job) this.parts.batches.discard(job);
    }
    this.tellWhenDue();
  }

  /** Those that have started are left alone. */
  giveBack(jobs: Iterable<Job>, message: string, cause: Imposed['cause'] = 'withdrawn'): void {
    for (const job of [...jobs].filter(({ phase }) => phase === 'staging' || phase === 'waiting')) {
      this.waiting.delete(job);
      Object.assign(job, { phase: 'ended', imposed: { cause, message } });
      job.report = bareReport(job);
      this.emit('news');
    }
  }

  /** With a message, it is an eviction. */
  stop(jobs: Job[], eviction?: string): void {
    this.giveBack(jobs, eviction ?? 'Withdrawn.');
    const fresh = jobs.filter(({ isStopping, report }) => !isStopping && !report);
    for (const job of fresh) {
      job.isStopping = true;
      if (eviction) allowCheckpoint(job, EVICTION_SECONDS);
      job.imposed = eviction ? { cause: 'preempted', message: eviction } : undefined;
    }
    if (fresh.length) void this.halt(fresh);
  }

  /** Starts what there is room for, in the order of the claims. */
  advance(): void {
    const { lease, slots, home, workplace } = this.parts;
    for (const job of this.waiting) {
      const slot = lease.hasLapsed ? undefined : slots.take(job.batch.launch.spec);
      if (!slot) return;
      this.waiting.delete(job);
      this.movedAt = job.startedAt = Date.now();
      this.rest.noteStart();
      if (slot.gpus.length) home.saveGpuHolder(job.task.id, slot.gpus);
      void this.follow(job, slot, workplace.run(job.task, job.batch.launch, slot.gpus));
      this.tellSoon();
    }
  }

  returnStalled(): void {
    if (Date.now() - this.movedAt > STALL_MILLISECONDS) this.giveBack(this.waiting, 'The machine has no free slot.');
  }

  private add(claim: Claim): Batch | undefined {
    const batch = this.parts.batches.add(claim);
    for (const job of batch?.jobs ?? []) this.jobs.set(job.task.id, job);
    return batch;
  }

  private refuse({ jobs }: Batch, message: string): void {
    this.rest.begin(message);
    this.giveBack(jobs, message);
  }

  private async stage(batch: Batch): Promise<void> {
    try {
      await this.parts.batches.stage(batch);
    } catch (error) {
      this.refuse(batch, `The machine could not make it ready: ${messageOf(error).slice(0, 1000)}`);
    }
    if (!this.waiting.size) this.movedAt = Date.now();
    for (const job of batch.jobs) {
      if (job.phase !== 'staging') continue;
      job.phase = 'waiting';
      this.waiting.add(job);
    }
    this.advance();
  }

  /** `ending` is true once the job has left its exit mark. Otherwise only its processes can tell when it is over. */
  private async follow(job: Job, slot: Capacity, ending: Promise<boolean>): Promise<void> {
    const { lease, slots, workplace } = this.parts;
    job.phase = 'running';
    this.running.add(job);
    if (!(await ending)) {
      if (lease.hasLapsed) job.imposed ??= INTERRUPTED;
      while (await workplace.isRunning(job.task).catch(() => true)) await sleep(WATCH_MILLISECONDS);
    }
    Object.assign(job, { phase: 'ended', suspendedAt: undefined });
    this.running.delete(job);
    this.ahead.noteEnd(job.startedAt ?? 0, Date.now());
    slots.release(slot);
    this.advance();
    if (job.isForgotten) this.forget(job);
    else this.ungathered.push(job);
    this.tellWhenDue();
  }

  /** Ends are told at once when the waiting jobs run low, unless other jobs are still on their way in or out. */
  private tellWhenDue(): void {
    const { jobs, running, waiting, ungathered } = this;
    if (!ungathered.length) return;
    const areOthersUnderWay = jobs.size > running.size + waiting.size + ungathered.length;
    if (ungathered.length >= waiting.size && !areOthersUnderWay) this.tell();
    else this.tellSoon();
  }

  private forget(job: Job): void {
    job.phase = 'ended';
    this.waiting.delete(job);
    this.parts.batches.discard(job);
  }

  private tellSoon(): void {
    this.gathering ??= setTimeout(() => this.tell(), GATHER_MILLISECONDS);
  }

  private tell(): void {
    clearTimeout(this.gathering);
    this.gathering = undefined;
    const ended = this.ungathered.splice(0).filter(({ isForgotten }) => !isForgotten);
    // Reports make news when they are ready, and tell of the starts too.
    if (ended.length) void this.results.gather(ended);
    else this.emit('news');
  }

  /** Repeats until they have ended. Without a lease a job may already run elsewhere, so it gets no period of grace. */
  private async halt(jobs: Job[]): Promise<void> {
    const { lease, workplace, say } = this.parts;
    const live = (): Job[] => jobs.filter(({ phase }) => phase === 'running');
    while (live().length) {
      try {
        if (lease.hasLapsed || live().some(({ isForgotten }) => isForgotten))
          await workplace.signal(tasksOf(live()), 'kill');
        else {
          await workplace.signal(tasksOf(live()), 'thaw');
          const leaving = live().filter(({ leavesBy = 0 }) => Date.now() < leavesBy);
          const others = live().filter((job) => !leaving.includes(job));
          if (leaving.length) await workplace.instruct(tasksOf(leaving), 'leave');
          if (others.length) await workplace.stop(tasksOf(others));
          else await sleep(WATCH_MILLISECONDS);
        }
      } catch (error) {
        say(`Cannot stop a job yet: ${messageOf(error)}`);
      }
      if (live().length) await sleep(WATCH_MILLISECONDS);
    }
  }
}
