// The user model. Each layer refines the habits that the layers before it have fitted.
import TinyQueue from 'tinyqueue';
import { groupBy } from '../../model/lists';
import { type Batch, batchesOf } from '../analysis/batches';
import { byHourOfDay, byWeekday, type SiteClock } from '../analysis/rhythm';
import { binOf, shares } from '../analysis/statistics';
import { LONGEST_THINK, RESPONSE_CLASSES } from '../analysis/think-times';
import type { TraceJob } from '../types';
import { WorkingClock } from './working-clock';

/** A user's rhythm leans on the site's as much as on this many jobs of their own, so no hour is ruled out. */
const BORROWED_JOBS = 20;

export interface Habits {
  /** How likely the user is at work in each hour of the week, from Monday 00:00. All are above zero. */
  presence: number[];
  /** The work that they do, in its order. */
  batches: Batch[];
  /** For each batch that is a reaction, the batch whose end releases it. */
  awaited: Map<Batch, Batch>;
  /** On the working clock, by the class of the response time before. */
  thinkTimes: Map<number, number[]>;
}

export interface Evidence {
  /** The user's own, and their count for each hour of the week. */
  jobs: TraceJob[];
  weekly: number[];
  site: { clock: SiteClock; weekly: number[] };
}

export type Layer = (evidence: Evidence, habits: Habits) => Partial<Habits>;

const leaningOn = (prior: number[], counts: number[]): number[] =>
  shares(prior).map((share, at) => BORROWED_JOBS * share + (counts[at] ?? 0));

export const dayAndNight: Layer = ({ weekly, site }, { presence }) => {
  const day = leaningOn(byHourOfDay(site.weekly), byHourOfDay(weekly));
  return { presence: presence.map((before, hour) => before * (day[hour % 24] ?? 0)) };
};

export const workingRhythm: Layer = ({ weekly, site }, { presence }) => {
  const days = byWeekday(site.weekly);
  const usual = presence.map((before, hour) => before * (days[Math.floor(hour / 24)] ?? 0));
  return { presence: leaningOn(usual, weekly) };
};

/** Whole batches are kept, and with them the way in which width, run time and estimate go together. */
export const jobCharacteristics: Layer = ({ jobs }) => ({ batches: batchesOf(jobs) });

/** A batch reacts to the last one that ended since the batch before it began, unless that was too long ago. */
const feedback: Layer = ({ site }, { presence, batches }) => {
  const clock = new WorkingClock(site.clock, presence);
  const running = new TinyQueue<Batch>([], (a, b) => a.end - b.end);
  const awaited = new Map<Batch, Batch>();
  for (const batch of batches) {
    let latest: Batch | undefined;
    while ((running.peek()?.end ?? Infinity) <= batch.start) latest = running.pop();
    if (latest && batch.start - latest.end <= LONGEST_THINK) awaited.set(batch, latest);
    running.push(batch);
  }
  const classes = groupBy(awaited, ([, cause]) => binOf(cause.response, RESPONSE_CLASSES));
  const thinkTime = ([batch, cause]: [Batch, Batch]): number =>
    clock.readingAt(batch.start) - clock.readingAt(cause.end);
  return { awaited, thinkTimes: new Map([...classes].map(([bin, reactions]) => [bin, reactions.map(thinkTime)])) };
};

export const LAYERS: readonly Layer[] = [dayAndNight, workingRhythm, jobCharacteristics, feedback];
