// A forecast is a replay of the queue, corrected by how earlier replays at that resource fared. Times are seconds.
import { sum } from '../../model/lists';
import { AT_ONCE_SECONDS, holds, type Wait } from '../../model/wait';
import { obtain } from '../matching/obtain';
import { type Outlook, remainingSeconds, replay, WINDOW, type Work } from './outlook';
import { freshLines, type Lines, learn, rangeOf } from './quantiles';

/** Waits are learned on a scale that is linear below about this, and logarithmic above. */
const SCALE_SECONDS = 60;
const LONGEST_SECONDS = 365 * 86_400;

/** Jobs that find room, jobs that do not, and jobs that have waited for a while err in different ways. */
type Kind = 'prompt' | 'arriving' | 'waiting';

/** All that has been learned of one resource, as plain data. */
export type Lessons = Partial<Record<Kind, Lines>>;

interface Reading {
  resource: string;
  kind: Kind;
  /** On the scale. */
  replayed: number;
  features: number[];
  wait: Wait;
}

const onScale = (seconds: number): number => Math.log1p(seconds / SCALE_SECONDS);
const inSeconds = (value: number): number =>
  Math.round(Math.min(Math.max(0, Math.expm1(value) * SCALE_SECONDS), LONGEST_SECONDS));

export class Forecaster {
  private readonly lessons = new Map<string, Lessons>();
  private readonly watched = new Map<string, (Reading & { at: number })[]>();
  private readonly unsaved = new Set<string>();

  /** The wait from now on. No outlook means that the resource has room for the job. */
  forecast(resource: string, outlook?: Outlook): Wait {
    return this.read(resource, outlook).wait;
  }

  /** A forecast that is learned from, if the job starts at this resource. */
  watch(job: string, resource: string, outlook: Outlook | undefined, now: number): Wait {
    const reading = this.read(resource, outlook);
    obtain(this.watched, job, () => []).push({ ...reading, at: now });
    return reading.wait;
  }

  /** Takes the watched jobs in turn, and gives this one if its wait has doubled since it was last watched. */
  nextToWatchAgain(now: number): string | undefined {
    const [job, readings] = this.watched.entries().next().value ?? [];
    if (job === undefined || !readings) return undefined;
    this.watched.delete(job);
    this.watched.set(job, readings);
    const [first = now, last = now] = [readings[0]?.at, readings.at(-1)?.at];
    return now - last >= Math.max(AT_ONCE_SECONDS, last - first) ? job : undefined;
  }

  started(job: string, startedOn: string, startedAt: number): void {
    for (const { resource, kind, replayed, features, wait, at } of this.watched.get(job) ?? []) {
      if (resource !== startedOn) continue;
      const seconds = Math.max(0, startedAt - at);
      const lessons = obtain(this.lessons, resource, (): Lessons => ({}));
      lessons[kind] ??= untaught(kind, features);
      learn(lessons[kind], features, onScale(seconds) - replayed, holds(wait, seconds));
      this.unsaved.add(resource);
    }
    this.forget(job);
  }

  forget(job: string): void {
    this.watched.delete(job);
  }

  /** By resource, those that have changed since the last call. */
  takeUnsaved(): [string, Lessons][] {
    const changed = Array.from(this.unsaved, (name): [string, Lessons] => [name, this.lessons.get(name) ?? {}]);
    this.unsaved.clear();
    return changed;
  }

  recall(resource: string, lessons: Lessons): void {
    this.lessons.set(resource, lessons);
  }

  private read(resource: string, outlook: Outlook | undefined): Reading {
    const seconds = outlook ? replay(outlook) : 0;
    const kind = outlook && outlook.job.ageSeconds >= AT_ONCE_SECONDS ? 'waiting' : seconds ? 'arriving' : 'prompt';
    const [replayed, features] = [onScale(seconds), outlook && kind !== 'prompt' ? featuresOf(outlook, seconds) : [1]];
    const lines = this.lessons.get(resource)?.[kind] ?? untaught(kind, features);
    const [least = 0, expected = 0, most = 0] = rangeOf(lines, features).map((error) => inSeconds(replayed + error));
    const wait = { seconds: expected, leastSeconds: least, mostSeconds: most };
    return { resource, kind, replayed, features, wait };
  }
}

/** The replay is believed, within a factor of about three if the job has to wait. */
const untaught = (kind: Kind, features: number[]): Lines => freshLines(features.length, kind === 'prompt' ? 0 : 1);

/** Each is near zero for a usual job, so that what is learned of one kind of job carries over to others. */
function featuresOf({ cpus, running, ahead, behind, job }: Outlook, replayedSeconds: number): number[] {
  const toWorkOff = (jobs: Work[], length = ({ predictedSeconds }: Work): number => predictedSeconds): number =>
    sum(jobs, (work) => work.cpus * length(work)) / cpus;
  const times = [
    replayedSeconds,
    job.limitSeconds,
    job.predictedSeconds,
    job.ageSeconds,
    toWorkOff(running, remainingSeconds),
    toWorkOff(running, ({ limitSeconds, ageSeconds }) => Math.max(0, limitSeconds - ageSeconds)),
    toWorkOff(ahead),
    toWorkOff(ahead.filter((work) => work.cpus <= job.cpus)),
    toWorkOff(ahead.slice(WINDOW.ahead)),
    toWorkOff(behind),
  ];
  return [1, Math.log10(job.cpus / cpus) + 1, ...times.map((seconds) => Math.log((seconds + 600) / 3600) / 2)];
}
