// One seed: users, faults and crashes for a while, then calm until all has come to rest.
import { pino } from 'pino';
import { Engine } from '../../server/engine/engine';
import { addResources } from '../../server/engine/testing';
import type { Site } from '../../server/sites/site';
import { FileStore } from '../../server/store/file-store';
import { takeLease } from '../../server/store/lease';
import { Clock } from './clock';
import { Cluster } from './cluster';
import { condor } from './condor';
import { Dice } from './dice';
import { gridEngine } from './gridengine';
import { type Facts, isLeftInQueue, littered, violations } from './invariants';
import { inventedSite } from './site';
import { slurm } from './slurm';
import type { Store } from './store';
import { Users } from './users';
import { Wire } from './wire';

const ROUGH_SECONDS = 60;
const LONGEST_CALM_SECONDS = 3600;
const TOKEN = /\b[\da-f]{16}\b/g;
const log = pino({ enabled: false });

export interface Result {
  violations: string[];
  /** What happened, with each token replaced by its number, so that it is the same on every run. */
  trace: string[];
  jobs: number;
  crashes: number;
}

export function simulate(store: Store, seed: number): Promise<Result> {
  return new Simulation(store, new Dice(seed)).run();
}

class Simulation {
  private readonly clock = new Clock();
  private readonly sites = new Map<string, Site>();
  private readonly users: Users;
  private readonly facts: Facts;
  private engine: Engine | undefined;
  private isRough = true;
  private crashes = 0;

  constructor(
    private readonly store: Store,
    private readonly dice: Dice,
  ) {
    const { clock } = this;
    // A wake-up may be lost too.
    this.users = new Users(store, clock, dice, () => dice.chance(0.8) && this.engine?.wake());
    const schedulers = dice.pick([[slurm], [condor], [gridEngine], [slurm, condor], [slurm, gridEngine]]);
    const clusters = schedulers.map((scheduler) => new Cluster(scheduler, clock, dice));
    this.facts = { wishes: this.users.jobs, clusters, unlisted: new Set(), closedAt: new Map() };
    for (const cluster of clusters) {
      const wire = new Wire(cluster, clock, dice);
      this.sites.set(cluster.scheduler.kind, inventedSite(cluster, wire, this.facts.unlisted));
      if (dice.chance(0.3)) clock.after(dice.upTo(ROUGH_SECONDS), () => cluster.forget());
      if (dice.chance(0.2)) clock.after(dice.upTo(ROUGH_SECONDS), () => wire.cut(dice.upTo(200)));
    }
  }

  async run(): Promise<Result> {
    const { store, clock, dice, facts } = this;
    const found: string[] = [];
    const fail = (error: unknown): number => found.push(`failure: ${error instanceof Error ? error.stack : error}`);
    store.empty();
    await addResources(
      store.db,
      store.ownerId,
      facts.clusters.map(({ scheduler: { kind } }) => ({ name: kind, kind })),
    );
    const lag = (): number => (this.isRough && dice.chance(0.1) ? dice.upTo(3) : 1);
    process.on('unhandledRejection', fail);
    await clock.inPlaceOfTime(lag, () => this.live()).finally(() => process.off('unhandledRejection', fail));
    found.push(...(await violations(store.db, facts)));

    const tokens = [...new Set(clock.trace.join().match(TOKEN))];
    const numbered = (line: string): string => line.replace(TOKEN, (token) => `t${tokens.indexOf(token) + 1}`);
    return {
      trace: clock.trace.map(numbered),
      violations: found.map(numbered),
      jobs: facts.wishes.size,
      crashes: this.crashes,
    };
  }

  private async live(): Promise<void> {
    const { clock, dice } = this;
    const crashRate = dice.pick([0, 0.005, 0.02, 0.04]);
    const calmAt = clock.now + ROUGH_SECONDS * 1000;
    this.users.begin(ROUGH_SECONDS / 3);
    clock.after(0, () => this.start());
    while (clock.now < calmAt) if ((await clock.advance()) && dice.chance(crashRate)) this.crash();

    clock.note('all is calm');
    for (const part of [this, ...this.facts.clusters]) Object.assign(part, { isRough: false });
    // Long enough for the engine to find what was asked of it last.
    let restingSince = Infinity;
    while (clock.now < calmAt + LONGEST_CALM_SECONDS * 1000 && clock.now < restingSince + 10_000) {
      await clock.advance();
      restingSince = this.isAtRest() ? Math.min(restingSince, clock.now) : Infinity;
    }
  }

  private isAtRest(): boolean {
    const isClean = (cluster: Cluster): boolean => !cluster.queue.some(isLeftInQueue) && !littered(cluster).length;
    return this.engine?.context.queue.jobs.size === 0 && this.facts.clusters.every(isClean);
  }

  private crash(): void {
    this.clock.note('the engine is killed');
    this.clock.crash();
    this.crashes++;
    this.engine = undefined;
    this.clock.after(this.dice.upTo(this.dice.chance(0.1) ? 300 : 3), () => this.start());
  }

  private async start(): Promise<void> {
    const { clock } = this;
    const { engineDb: db, directory } = this.store;
    const engine = new Engine(
      {
        ...{ db, dataDirectory: directory, files: new FileStore(directory), log },
        openSite: ({ resource }) => this.sites.get(resource.name) as Site,
      },
      await takeLease(db, { url: '', secret: '' }),
    );
    const { attempts, journal } = engine.context;
    attempts.on('closed', ({ id }) => this.facts.closedAt.set(id, clock.now));
    const record = journal.event.bind(journal);
    journal.event = (submission, job, state, message, at) => {
      clock.note(`job ${job ?? submission} is ${state}: ${message}`);
      record(submission, job, state, message, at);
    };
    clock.note('the engine starts');
    await engine.start();
    this.engine = engine;
  }
}
