// Pilots are agents that run as batch jobs, so that many short jobs share one wait in a cluster's queue.
import type { z } from 'zod';
import * as field from './fields';
import type { JobSpec } from './job';
import type { Partition } from './survey';
import type { Person } from './views';

/** Of a pilot's time, this much goes to starting and leaving. */
const PILOT_MARGIN_SECONDS = 120;
/** Among the attributes of a pilot's entry in the registry. Its value is the pilot's token. */
export const PILOT_ATTRIBUTE = 'Pilot';
/** Starts the name of that entry. */
export const PILOT_PREFIX = 'pilot-';

const pilotFields = field.fields({
  /** This server, as the nodes reach it. */
  server: field
    .matching(/^https?:\/\/[^\s/?#@]+\/?$/i, 'an address such as https://grid.example.org')
    .refine((text) => URL.canParse(text), 'is not an address such as https://grid.example.org'),
  longestJob: field.duration.prefault('10m'),
  time: field.duration.prefault('1h'),
  idle: field.duration.prefault('1m'),
  /** The most for one pilot, unless a single job needs more. */
  cpus: field.wholeNumber(1, 100_000).default(8),
  /** For one user under one login. */
  most: field.wholeNumber(1, 1000).default(10),
  /** The Node.js program, on the nodes. */
  node: field.text(1000).default('node'),
  /** Shell lines run on the node first. */
  setup: field.shellLines.optional(),
});

export type PilotSettings = z.output<typeof pilotFields>;
export type PilotInput = z.input<typeof pilotFields>;
export const pilotSettings: z.ZodType<PilotSettings, PilotInput> = pilotFields.refine(
  ({ time, longestJob }) => time >= longestJob + PILOT_MARGIN_SECONDS,
  { path: ['time'], message: 'must be at least two minutes more than longestJob' },
);

/** A short job on one node that asks nothing which only the scheduler could grant or judge. */
export function suitsPilot(spec: JobSpec, longestSeconds: number, { maxTimeSeconds = Infinity }: Partition): boolean {
  const { timeSeconds = Infinity, nodes = 1, mpi, ranks, gpus, diskBytes, account, qos, requirements, origin } = spec;
  return (
    timeSeconds <= Math.min(longestSeconds, maxTimeSeconds - PILOT_MARGIN_SECONDS) &&
    nodes === 1 &&
    ![mpi, ranks, gpus, diskBytes, account, qos, requirements, origin, Object.keys(spec.hardware).length].some(Boolean)
  );
}

export interface PilotView {
  token: string;
  owner: Person;
  partition: string;
  nativeId: string | null;
  cpus: number;
  /** `pending`: its agent has not joined yet. `leaving`: its agent has gone, or it is being cancelled. */
  state: 'pending' | 'running' | 'leaving';
  /** Those that it has now. */
  jobs: number;
  createdAt: number;
}

export interface FleetView {
  login: number;
  pilots: PilotView[];
  /** Until then, jobs go the ordinary way. */
  pause: { reason: string; until: number } | null;
}

/** For the registry's entry of a pilot's agent. */
export function pilotTokenOf({ kind, attributes }: { kind: unknown; attributes?: object }): string | undefined {
  const token = kind === 'agent' && (attributes as Record<string, unknown> | undefined)?.[PILOT_ATTRIBUTE];
  return token ? String(token) : undefined;
}
