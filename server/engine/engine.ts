// The loop: observe, decide, record, act.

import { EventEmitter } from 'node:events';
import { Broker } from '../broker/broker';
import { Journal } from '../store/journal';
import { loadLive } from '../store/live';
import { Attempts } from './attempts';
import type { Context, Surroundings } from './context';
import { Dependencies } from './dependencies';
import { Inbox } from './inbox';
import { evict } from './interventions';
import { Loop } from './loop';
import { Optimiser } from './milp/optimiser';
import { Queue } from './queue';
import { recallRules, recallUsage, ShareSampler } from './sharing';
import { Stations } from './stations';
import { Warden } from './warden';
import { Runner } from './workflows/runner';

/** A command whose wake-up was lost is still found. */
const INBOX_MILLISECONDS = 5000;
const SAMPLE_MILLISECONDS = 2000;

export class Engine extends EventEmitter<{ commit: [] }> {
  /** Changes with every commit. It starts from the clock, so that it also differs after a restart. */
  version: number = Date.now();
  readonly context: Context;
  readonly stations: Stations;
  private readonly dependencies: Dependencies;
  private readonly workflows: Runner;
  private readonly inbox: Inbox;
  private readonly warden: Warden;
  private readonly optimiser: Optimiser;
  private readonly lastSamples = new Map<string, string>();
  private readonly shareSampler = new ShareSampler();
  private readonly cycles = new Loop(() => this.cycle());
  private readonly sampling = new Loop(() => this.sample());
  private readonly reading = new Loop(async () => {
    await this.inbox.process();
    await this.dependencies.settle();
    return Date.now() + INBOX_MILLISECONDS;
  });
  private isStarted = false;

  constructor(surroundings: Surroundings, epoch: number) {
    super();
    this.setMaxListeners(0);
    const journal = new Journal(surroundings.db, epoch, () => {
      this.version++;
      this.emit('commit');
    });
    const broker = new Broker();
    const queue = new Queue(journal, broker).on('changed', () => this.noteChange());
    this.context = { ...surroundings, journal, broker, queue, attempts: new Attempts(queue, journal, broker) };
    this.stations = new Stations(this.context, () => this.noteChange());
    this.dependencies = new Dependencies(this.context);
    this.workflows = new Runner(this.context, this.stations);
    this.warden = new Warden(this.context, this.stations);
    this.optimiser = new Optimiser(this.context, this.stations, () => void this.cycles.wake());
    this.inbox = new Inbox(this.context, this.stations);
  }

  async start(): Promise<void> {
    const { db, queue, attempts } = this.context;
    await recallRules(this.context);
    for (const job of await loadLive(db)) {
      queue.adopt(job);
      if (job.attempt) attempts.byId.set(job.attempt.id, job.attempt);
    }
    await this.stations.pilots.start();
    await this.stations.reload();
    await recallUsage(this.context, this.stations.policy);
    // What was cancelled while the engine was away must not be sent first.
    await this.reading.wake();
    this.isStarted = true;
    this.warden.notice();
    this.workflows.monitor.start();
    this.stations.telescopes.schedule.start();
    await this.cycles.wake();
  }

  /** Resolves once the stored commands have been carried out, and their effects committed. */
  async wake(): Promise<void> {
    await this.reading.wake();
    await this.context.journal.flush();
  }

  async stop(): Promise<void> {
    await Promise.all(
      [
        this.reading,
        this.cycles,
        this.sampling,
        this.warden,
        this.optimiser,
        this.dependencies,
        this.workflows.monitor,
        this.stations,
      ].map((part) => part.stop()),
    );
    await this.context.journal.flush();
  }

  private noteChange(): void {
    if (this.isStarted) void this.cycles.wake();
    this.stations.pilots.wake();
    if (this.isStarted) this.warden.notice();
    this.sampling.wakeAt(Date.now() + SAMPLE_MILLISECONDS);
  }

  private cycle(): number | undefined {
    const { broker, queue, attempts } = this.context;
    const { dispatches, moves, preemptions, probes, surveys, nextAt } = broker.decide(Date.now());
    for (const dispatch of dispatches) this.stations.dispatch(dispatch);
    for (const { job, reason } of moves) {
      const attempt = queue.jobs.get(job)?.attempt;
      const message = `Withdrawn from ${attempt?.launch.resource}, since ${reason}.`;
      if (attempt) attempts.stop(attempt, { cause: 'withdrawn', message }, true);
    }
    for (const { job, reason } of preemptions) {
      const attempt = queue.jobs.get(job)?.attempt;
      if (attempt) evict(this.context, attempt, 'requeue', `Pre-empted, since ${reason}.`);
    }
    for (const { login, needs } of probes) void this.stations.contact(login).probe(needs);
    for (const login of surveys) void this.stations.contact(login).refresh();
    this.optimiser.notice();
    return nextAt;
  }

  /** Stores what pages show of the broker's view. */
  private sample(): number | undefined {
    const { broker, journal, queue } = this.context;
    const now = Date.now();
    for (const { job: id, reason } of broker.waits(now)) {
      const job = queue.jobs.get(id);
      if (job && job.reason !== reason) journal.job(Object.assign(job, { reason }));
    }
    for (const [resource, lessons] of broker.takeLessons()) journal.lessons(resource, lessons);
    for (const load of broker.loads(now)) {
      const text = JSON.stringify(load);
      if (this.lastSamples.get(load.resource) !== text) journal.sample(load, now);
      this.lastSamples.set(load.resource, text);
    }
    return this.shareSampler.sample(this.context, now);
  }
}
