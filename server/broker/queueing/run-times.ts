// Predicts run times from each user's history, as a part of the time that they ask for.
import type { Asked } from './types';

/** Stands for the time of a job that gives none. */
export const TYPICAL_SECONDS = 3600;
/** Of the newest job in a mean. People repeat what they have just done. */
const RECENCY = 0.6;
/** A group's own mean weighs as much as that of the wider group once it has this many jobs. */
const TRUSTED_JOBS = 1.3;
const HOPE = 0.5;
const MOST_KINDS = 2000;

/** The part of their time that the latest jobs of a group used. */
class Mean {
  private jobs = 0;
  private part = 1;

  add(part: number): void {
    this.part += Math.max(RECENCY, 1 / ++this.jobs) * (part - this.part);
  }

  refine(wider: number): number {
    return wider + (this.jobs / (this.jobs + TRUSTED_JOBS)) * (this.part - wider);
  }

  get value(): number {
    return this.part;
  }
}

/** One user's jobs. */
export class History extends Mean {
  /** Grows with every job that ends. */
  version = 0;
  private readonly times = new Map<number, { mean: Mean; kinds: Map<number, JobKind> }>();

  kindOf({ cpus, timeSeconds = 0 }: Asked): JobKind {
    let time = this.times.get(timeSeconds);
    if (!time) {
      if (this.times.size >= MOST_KINDS) this.times.clear();
      time = { mean: new Mean(), kinds: new Map() };
      this.times.set(timeSeconds, time);
    }
    let kind = time.kinds.get(cpus);
    if (!kind) {
      kind = new JobKind(this, time.mean, timeSeconds || TYPICAL_SECONDS);
      time.kinds.set(cpus, kind);
    }
    return kind;
  }
}

/** One user's jobs that ask for the same cpus and time. */
export class JobKind extends Mean {
  constructor(
    readonly history: History,
    private readonly ofSameTime: Mean,
    private readonly askedSeconds: number,
  ) {
    super();
  }

  /** Without any history, the time that is asked for. */
  get predictedSeconds(): number {
    return this.askedSeconds * this.refine(this.ofSameTime.refine(this.history.value));
  }

  /** Where run times scatter, most fall short of their mean. */
  get hopedSeconds(): number {
    const part = this.predictedSeconds / this.askedSeconds;
    return this.predictedSeconds * part ** HOPE;
  }

  learn(seconds: number, isLimited: boolean): void {
    const part = Math.min(seconds / this.askedSeconds, isLimited ? 1 : Infinity);
    this.add(part);
    this.ofSameTime.add(part);
    this.history.add(Math.min(part, 1));
    this.history.version++;
  }
}
