// A study compares policies on one trace: what is asked, and what comes back.
import type { z } from 'zod';
import * as field from '../model/fields';
import { LIMITS } from '../model/limits';
import type { Patience } from '../model/satisfaction';
import type { Analysis } from './analysis';
import type { Estimate } from './analysis/statistics';
import { POLICIES, type PolicyName } from './types';

export const studyPlan = field.fields({
  /** With none, the trace is only analysed. */
  policies: field
    .listOf(field.oneOf(POLICIES))
    .transform((names) => [...new Set(names)])
    .default(['balanced', 'easy']),
  /** How many runs with feedback, which have the seeds from 1 on. */
  seeds: field.wholeNumber(0, LIMITS.simulationSeeds).default(5),
  /** In place of the trace's own. */
  processors: field.wholeNumber(1, LIMITS.cpus).optional(),
  /** Everything is run again on a machine that is larger by this much. */
  extraProcessors: field.wholeNumber(0, LIMITS.cpus).default(0),
});
export type StudyPlan = z.output<typeof studyPlan>;

export const MEASURES = {
  meanWait: { label: 'Mean wait', unit: 'seconds' },
  maxWait: { label: 'Longest wait', unit: 'seconds' },
  meanBoundedSlowdown: { label: 'Slowdown', unit: 'number' },
  utilisation: { label: 'Utilisation', unit: 'share' },
  inTime: { label: 'Started in time', unit: 'share' },
  satisfaction: { label: 'Satisfaction', unit: 'share' },
  jobsPerWeek: { label: 'Jobs a week', unit: 'number' },
} as const;
export type Measure = keyof typeof MEASURES;
export const MEASURE_NAMES = Object.keys(MEASURES) as Measure[];

export interface Variant {
  policy: PolicyName;
  processors: number;
  feedback: boolean;
}

export interface Outcome extends Variant {
  figures: Record<Measure, Estimate>;
  /** Submissions in each week of the trace. This and the excerpt are of the first seed. */
  weekly: number[];
  excerpt: [id: number, width: number, submit: number, start: number, end: number][];
}

export interface Study {
  analysis: Analysis;
  /** The trace's zero, in epoch seconds. */
  startTime: number;
  /** The jobs submitted in this time are in the excerpts. */
  window: { from: number; to: number };
  outcomes: Outcome[];
}

export type StudyState = 'queued' | 'running' | 'succeeded' | 'failed' | 'cancelled';
export const isUnfinished = (state: StudyState): boolean => state === 'queued' || state === 'running';

/** A study on the server. */
export interface StudyView {
  id: number;
  owner: { id: string; name: string };
  trace: { name: string; hash: string };
  plan: StudyPlan;
  state: StudyState;
  /** From 0 to 1. */
  progress: number;
  error: string | null;
  createdAt: number;
}

/** Between the server and the process that makes a study. */
export interface StudyOrder {
  file: string;
  plan: StudyPlan;
  patience: Patience;
}
export type StudyNews = { progress: number } | { result: Study } | { error: string };
