import type { Explanation } from '../model/explanation';
import { sum } from '../model/lists';
import { specAt } from './access';
import { Catalogue, shapeOf } from './catalogue';
import { Experience } from './experience';
import { explain } from './explain';
import { Grid } from './grid';
import { type Entry, isPending, Ledger } from './ledger';
import { chooseMoves, isMovable } from './moving';
import { order, place } from './placing';
import type { Change, Decisions, Demand, Dispatch, Job, Login, Probe } from './types';

/** A new job with a choice waits this long at most for the load to be measured again. */
const SURVEY_WAIT_MILLISECONDS = 300;
const FRESH_MILLISECONDS = 1000;
const EXPLAINED_BATCHES = 200;
const CYCLE_MILLISECONDS = 1000;

export interface ResourceLoad {
  resource: string;
  cpus: number;
  busyCpus: number;
  waitingJobs: number;
}

/** Every decision and its explanation. It does no I/O and reads no clock. */
export class Broker {
  private readonly catalogue = new Catalogue();
  private readonly ledger = new Ledger();
  private readonly experience = new Experience();
  /** By login, for surveys that have not been answered. */
  private readonly askedAt = new Map<number, number>();

  apply(...changes: Change[]): void {
    for (const change of changes) this.applyOne(change);
  }

  /** The caller carries the decisions out, and applies the places that result before it decides again. */
  decide(now: number): Decisions {
    const hasPending = [...this.ledger.placed.values()].some(isPending);
    if (!this.ledger.batches.size && !hasPending)
      return { dispatches: [], moves: [], preemptions: [], probes: [], surveys: [] };

    const grid = this.grid(now);
    const batches = order(this.ledger.batches.values(), grid);
    const movable = [...this.ledger.placed.values()].filter((job) => isMovable(job, grid));
    const newestOfEachShape = new Map<string, Entry>();
    for (const job of [...movable, ...batches.map(({ first }) => first)]) newestOfEachShape.set(job.shape, job);
    const shapes = [...newestOfEachShape.values()];

    const surveys = shapes.flatMap((job) => this.askForSurveys(job, grid));
    const ready = batches.filter(({ first }) => !this.awaitsSurvey(first, grid));
    const dispatches = place(ready, grid);
    const isWaiting = ready.length < batches.length;
    return {
      dispatches,
      moves: isWaiting ? [] : chooseMoves(movable, grid),
      preemptions: [],
      probes: shapes.flatMap((job) => this.catalogue.probes(job, now)),
      surveys,
      nextAt: now + (isWaiting ? SURVEY_WAIT_MILLISECONDS / 3 : CYCLE_MILLISECONDS),
    };
  }

  /** For any job, whether or not the broker has it. */
  explain(job: Job, now: number): Explanation {
    return explain({ ...job, shape: shapeOf(job) }, this.grid(now));
  }

  /** Why the first job of each of the oldest batches is still queued. */
  waits(now: number): { job: string; reason: string }[] {
    const grid = this.grid(now);
    return [...this.ledger.batches.values()].slice(0, EXPLAINED_BATCHES).map(({ first, jobs: [job = first.id] }) => ({
      job,
      reason: explain(first, grid).summary,
    }));
  }

  /** What would be sent to each target that fits. */
  candidates(demand: Demand, now: number): Dispatch[] {
    return this.catalogue
      .matches(demand, now)
      .flatMap(({ fits, login, target }) =>
        fits && login && target
          ? [{ login, partition: target.partition.name, spec: specAt(login, demand.spec), jobs: [] }]
          : [],
      );
  }

  /** What to look for before an explanation can be relied on. */
  probes(demand: Demand, now: number): Probe[] {
    return this.catalogue.probes(demand, now, FRESH_MILLISECONDS);
  }

  /** Each resource as its latest survey and our own records have it, and under the name "" the broker's queue. */
  loads(now: number): ResourceLoad[] {
    const grid = this.grid(now);
    const surveyed = [...this.catalogue.logins.values()].filter(({ survey }) => survey);
    const latest = new Map(
      surveyed.sort((a, b) => a.surveyedAt - b.surveyedAt).map((login) => [login.resource.name, login]),
    );
    const resources = [...latest].map(([resource, login]) => {
      const { spaces, pending } = grid.loadOf(login);
      const waitingJobs = Math.max(
        pending,
        sum(login.survey?.partitions ?? [], (partition) => partition.pendingJobs),
      );
      const cpus = sum(spaces, ({ node }) => node.cpus);
      return { resource, cpus, busyCpus: cpus - sum(spaces, (space) => space.cpus), waitingJobs };
    });
    return [...resources, { resource: '', cpus: 0, busyCpus: 0, waitingJobs: this.ledger.queued.size }];
  }

  private grid(now: number): Grid {
    return new Grid(this.catalogue, this.experience, this.ledger, now);
  }

  private applyOne(change: Change): void {
    switch (change.kind) {
      case 'registry':
        this.catalogue.setRegistry(change.users, change.resources, change.logins);
        break;
      case 'login':
        this.askedAt.delete(change.login.id);
        this.catalogue.setLogin(change.login);
        this.experience.noteSurvey(this.catalogue.targetsOf(change.login.id));
        break;
      case 'probed':
        this.catalogue.setFound(change.login, change.needs, change.found, change.at);
        break;
      case 'busy': {
        const live = [...this.ledger.placed.values()].filter(
          ({ place }) => place.login === change.login && place.acceptedAt !== undefined,
        );
        this.experience.noteBusy(change.login, live.length, change.refused, change.at);
        break;
      }
      case 'job':
        this.ledger.set(change.job);
        break;
      case 'left': {
        const job = this.ledger.remove(change.id, change.at, change.result === 'success');
        const resource = job?.spec.array && this.catalogue.logins.get(job.place.login)?.resource.name;
        if (resource && change.result) this.experience.noteResult(job.submission, resource, change.result);
        break;
      }
      case 'forget':
        this.experience.forget(change.submission);
        break;
    }
  }

  /** Load matters only to a job with a choice of resources. */
  private surveyable(job: Entry, grid: Grid): Login[] {
    const logins = grid.loginsFor(job);
    const isElsewhere = ({ id }: Login): boolean => job.place !== undefined && id !== job.place.login;
    return logins.length > 1 || logins.some(isElsewhere) ? logins.filter(({ hasQueue }) => hasQueue) : [];
  }

  /** Fresh figures for a job that has just come, and ever more seldom while it waits. */
  private askForSurveys(job: Entry, grid: Grid): number[] {
    const waited = grid.now - job.queuedAt;
    const due = this.surveyable(job, grid).filter(({ id, surveyedAt, intervalMilliseconds: interval }) => {
      const isNew = !job.place && waited < SURVEY_WAIT_MILLISECONDS;
      const longest = isNew ? interval / 2 : Math.max(2 * interval, waited / 10);
      return grid.now - surveyedAt > longest && !this.askedAt.has(id);
    });
    for (const { id } of due) this.askedAt.set(id, grid.now);
    return due.map(({ id }) => id);
  }

  private awaitsSurvey(job: Entry, grid: Grid): boolean {
    const isRecent = (at = -Infinity): boolean => grid.now - at < SURVEY_WAIT_MILLISECONDS;
    return isRecent(job.queuedAt) && this.surveyable(job, grid).some(({ id }) => isRecent(this.askedAt.get(id)));
  }
}
