// Which forecasts are learned from: those of two jobs a second at most, however many come.
import { offersToExplain } from './explain';
import type { Grid } from './grid';
import type { Entry } from './ledger';
import { isForecast } from './offers';
import { learnedAs, queueOf } from './outlooks';
import type { Job } from './types';

const APART_MILLISECONDS = 1000;
const MACHINES = 3;

export class Watching {
  private arrived: string | undefined;
  private lastAt = -Infinity;

  constructor(private readonly grid: Grid) {}

  /** Before the ledger is told of the job. */
  note({ id, place }: Job): void {
    const { forecaster, catalogue, ledger } = this.grid;
    const login = place && catalogue.logins.get(place.login);
    if (!place && !ledger.queued.has(id) && !ledger.placed.has(id)) this.arrived ??= id;
    else if (place?.held) forecaster.forget(id);
    else if (login && place.startedAt !== undefined) {
      forecaster.started(id, learnedAs(login, place.partition), place.startedAt / 1000);
    }
  }

  /** Before a cycle, so that a new job is seen as its preview was. */
  run(): void {
    const { arrived } = this;
    const { forecaster, ledger, now } = this.grid;
    this.arrived = undefined;
    if (now - this.lastAt < APART_MILLISECONDS) return;
    const jobs = [forecaster.nextToWatchAgain(now / 1000), arrived].flatMap(
      (id) => (id && (ledger.queued.get(id)?.entry ?? ledger.placed.get(id))) || [],
    );
    if (jobs.length) this.lastAt = now;
    for (const job of jobs) this.watch(job);
  }

  private watch(job: Entry): void {
    const { grid } = this;
    for (const offer of offersToExplain(job, grid, MACHINES, queueOf(grid)).offers) {
      const { target, outlook } = offer;
      // Nothing but ourselves can delay a start on a machine that has room.
      if (!isForecast(job, offer, grid) || (!outlook && !target.login.hasQueue)) continue;
      grid.forecaster.watch(job.id, learnedAs(target.login, target.partition.name), outlook, grid.now / 1000);
    }
  }
}
