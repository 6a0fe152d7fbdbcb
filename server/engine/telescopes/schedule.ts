// Plans the coming nights whenever something has changed, and hands each observation to its telescope when it is due.
import type { NightBooking, NightPlan, NightRequest } from '../../broker/nights';
import { formatUtc } from '../../model/calendar';
import { messageOf } from '../../model/errors';
import { frameCount } from '../../model/observation';
import type { JobRecord } from '../../store/records';
import type { Context } from '../context';
import { Loop } from '../loop';
import { demandOf } from '../queue';
import { Astronomer } from './astronomer';
import { describeBooking, prospectsOf } from './explanations';
import { observationOf, remainderOf } from './logbook';
import type { Network } from './network';

export const HORIZON_MILLISECONDS = 3 * 86_400_000;
const REPLAN_MILLISECONDS = 10 * 60_000;
const MANY_REQUESTS = 500;
const TIGHT_MILLISECONDS = 15 * 60_000;
/** Looking a year ahead takes a while, so the rest are left to later plans. */
const MOST_EXPLAINED = 20;

export const CROWDED_OUT = 'Observations of higher priority take its time in the next three nights.';

const NO_PLAN: NightPlan = { bookings: [], score: 0, crowdedOut: [], unobservable: [] };

/** Short slots fit a tight window, and long ones keep a large plan quick. */
function slotSecondsFor(requests: NightRequest[]): number {
  const isTight = requests.some(({ windows }) => windows.some(({ start, end }) => end - start < TIGHT_MILLISECONDS));
  const [tight, usual] = requests.length > MANY_REQUESTS ? [30, 300] : [10, 60];
  return isTight ? tight : usual;
}

export class Schedule {
  /** Queued, and at no telescope. */
  readonly waiting: Map<string, JobRecord> = new Map();
  plan: NightPlan = NO_PLAN;
  private readonly astronomer = new Astronomer();
  private readonly loop = new Loop(() => this.step());
  private readonly explaining = new Loop(() => this.explain());
  private unexplained: JobRecord[] = [];
  private readonly explainedAt = new WeakMap<JobRecord, number>();
  private plannedUntil = 0;
  private isStarted = false;

  constructor(
    private readonly context: Context,
    private readonly network: Network,
    private readonly explainer: Astronomer,
  ) {
    context.queue.on('observation', (job) => this.note(job));
  }

  /** Once the registry is known, and the stored commands have been carried out. */
  start(): void {
    this.isStarted = true;
    this.replan();
  }

  replan(): void {
    this.plannedUntil = 0;
    if (this.isStarted) this.loop.wakeAt(Date.now());
  }

  async stop(): Promise<void> {
    await Promise.all([this.loop.stop(), this.explaining.stop()]);
    await this.astronomer.stop();
  }

  bookingOf(job: string): NightBooking | undefined {
    return this.plan.bookings.find(({ request }) => request === job);
  }

  private note(job: JobRecord): void {
    if (job.state !== 'queued' || job.attempt) {
      if (this.waiting.delete(job.id)) this.replan();
      return;
    }
    if (job.progress.since === undefined) this.context.journal.job(job);
    job.progress.since ??= Date.now();
    this.waiting.set(job.id, job);
    this.replan();
  }

  private async step(): Promise<number | undefined> {
    if (Date.now() >= this.plannedUntil) await this.makePlan();
    if (!this.waiting.size) return undefined;
    let nextAt = this.plannedUntil;
    for (const booking of this.plan.bookings) {
      const [job, station] = [this.waiting.get(booking.request), this.network.named(booking.telescope)];
      if (!job || !station?.isAvailable) continue;
      const dueAt = booking.start - station.leadMilliseconds;
      if (dueAt > Date.now()) nextAt = Math.min(nextAt, dueAt);
      else if (this.network.admits(demandOf(job, job.progress), station)) station.take(job, booking);
    }
    return nextAt;
  }

  private async makePlan(): Promise<void> {
    const { network } = this;
    const start = Date.now();
    const end = start + HORIZON_MILLISECONDS;
    const requests: NightRequest[] = [];
    this.plannedUntil = start + REPLAN_MILLISECONDS;
    for (const job of [...this.waiting.values()]) {
      const observation = remainderOf(job);
      const windows = observation.windows.filter((window) => window.end > start);
      const [first] = windows;
      if (!first) this.miss(job, observation.windows.at(-1)?.end);
      else if (first.start >= end) this.say(job, `Its window opens on ${formatUtc(first.start)}.`);
      else requests.push(network.request(job.id, demandOf(job, job.progress), { ...observation, windows }));
      // So that a short window is neither entered late nor found missed long after.
      if (first) this.plannedUntil = Math.min(this.plannedUntil, first.start > start ? first.start : first.end);
    }
    const telescopes = network
      .telescopes(requests)
      .flatMap(([telescope, station]) => (station.isAvailable ? { ...telescope, ...station.availability(start) } : []));
    const problem = { start, end, slotSeconds: slotSecondsFor(requests), telescopes, requests };
    try {
      this.plan = requests.length ? await this.astronomer.ask('planNights', problem) : NO_PLAN;
    } catch (error) {
      this.plan = NO_PLAN;
      for (const job of this.waiting.values()) this.say(job, `No plan could be made: ${messageOf(error)}`);
    }
    const waiting = (id: string): JobRecord[] => [this.waiting.get(id) ?? []].flat();
    for (const booking of this.plan.bookings)
      for (const job of waiting(booking.request)) this.say(job, describeBooking(booking));
    for (const job of this.plan.crowdedOut.flatMap(waiting)) this.say(job, CROWDED_OUT);
    this.unexplained = this.plan.unobservable.flatMap(waiting);
    void this.explaining.wake();
  }

  /** Gives the jobs that fit nowhere their reasons, those that have waited longest for one first. */
  private async explain(): Promise<undefined> {
    const { unexplained, explainedAt } = this;
    const inTurn = unexplained.toSorted((a, b) => (explainedAt.get(a) ?? 0) - (explainedAt.get(b) ?? 0));
    for (const job of inTurn.slice(0, MOST_EXPLAINED)) {
      const asked = prospectsOf(this.network, this.explainer, demandOf(job, job.progress), remainderOf(job));
      const summary = await asked.then(({ summary }) => summary, messageOf);
      if (this.unexplained !== unexplained) return;
      explainedAt.set(job, Date.now());
      this.say(job, summary);
    }
  }

  private say(job: JobRecord, reason: string): void {
    if (job.reason !== reason && this.waiting.has(job.id)) this.context.journal.job(Object.assign(job, { reason }));
  }

  private miss(job: JobRecord, closedAt: number | undefined): void {
    const { frames = [] } = job.progress;
    const closing = closedAt ? `Its window closed on ${formatUtc(closedAt)}` : 'It lies outside every window';
    const kept = frames.length ? `, with ${frames.length} of ${frameCount(observationOf(job))} frames taken` : '';
    const before = job.reason ? ` Until then: ${job.reason}` : '';
    this.context.queue.end(job, { cause: 'missed', message: `${closing}${kept}.${before}` });
  }
}
