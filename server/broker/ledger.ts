// The jobs that the broker has queued or placed.
import { shapeOf } from './catalogue';
import type { Job, Place } from './types';

export interface Entry extends Job {
  shape: string;
}

export interface Placed extends Entry {
  place: Place;
}

export interface Departed extends Placed {
  leftAt: number;
  succeeded: boolean;
}

/** Queued jobs of one submission that have one shape. */
export interface Batch {
  first: Entry;
  jobs: Set<string>;
}

/** Longer than a survey goes without renewal. */
const REMEMBER_MILLISECONDS = 90_000;

const batchKey = ({ submission, shape }: Entry): string => `${submission} ${shape}`;

export class Ledger {
  readonly queued: Map<string, Entry> = new Map();
  readonly batches: Map<string, Batch> = new Map();
  readonly placed: Map<string, Placed> = new Map();
  /** Jobs that have lately given up their place, oldest first. The last survey may still count them. */
  departed: Departed[] = [];

  set(job: Job): void {
    this.dequeue(job.id);
    const entry = { ...job, shape: shapeOf(job) };
    if (job.place) {
      this.placed.set(job.id, { ...entry, place: job.place });
      return;
    }
    this.placed.delete(job.id);
    this.queued.set(job.id, entry);
    const batch = this.batches.get(batchKey(entry));
    if (batch) batch.jobs.add(job.id);
    else this.batches.set(batchKey(entry), { first: entry, jobs: new Set([job.id]) });
  }

  /** Returns the job if it had a place. */
  remove(id: string, at: number, succeeded: boolean): Placed | undefined {
    this.dequeue(id);
    const job = this.placed.get(id);
    if (!job) return undefined;
    this.placed.delete(id);
    if ((this.departed[0]?.leftAt ?? at) < at - 2 * REMEMBER_MILLISECONDS) {
      this.departed = this.departed.filter(({ leftAt }) => leftAt > at - REMEMBER_MILLISECONDS);
    }
    if (job.place.acceptedAt !== undefined) this.departed.push({ ...job, leftAt: at, succeeded });
    return job;
  }

  private dequeue(id: string): void {
    const entry = this.queued.get(id);
    if (!entry) return;
    this.queued.delete(id);
    const batch = this.batches.get(batchKey(entry));
    batch?.jobs.delete(id);
    if (!batch?.jobs.size) this.batches.delete(batchKey(entry));
  }
}

export function isPending({ place }: Placed): boolean {
  return place.startedAt === undefined && !place.held;
}
