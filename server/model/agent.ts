// What an agent and the server say to each other. The server trusts none of it, so each part has a schema.

import { z } from 'zod';
import { TROUBLES, type Trouble } from './checkpoint';
import * as field from './fields';
import { HASH } from './ids';
import type { Need } from './job';
import type { Launch } from './launch';
import { LIMITS } from './limits';
import type { Vitals } from './native';
import { innerPath, LONGEST_OUTPUT_BYTES } from './paths';
import type { ResourceInput, Sharing } from './resource';
import type { LogStream } from './states';
import type { Caps } from './storage';
import { KiB } from './units';
import type { Person, Viewer } from './views';

export const AGENT_PATH = '/api/agent';
/** The name of every agent's only partition. */
export const AGENT_PARTITION = 'machine';
/** `margin`: the server waits this much longer than the lease, which is the time that the agent's guard has to act. */
export const LEASE_SECONDS = { least: 2, usual: 300, most: 86_400, margin: 6 } as const;
/** A log up to this size travels inside the report, and is stored in the same commit. */
export const INLINE_LOG_BYTES: number = 4 * KiB;

export const MOST_OUTPUTS = 100_000;
/** In characters, of all together. Each renewal of an ad is stored. */
const LONGEST_ATTRIBUTES = 32_000;

/** How often an agent renews its ad and its lease. */
export const renewalSeconds = (leaseSeconds: number): number => Math.min(25, leaseSeconds / 4);

/** An ad, and the ticket in it, expire once three renewals are missed. */
export const adSeconds = (leaseSeconds: number): number => 3 * renewalSeconds(leaseSeconds);

/** The token is in the environment, which only the account can read, and not among the arguments. */
export const joinLine = (url: string, token: string): string =>
  `GRIDBROKER_JOIN=${token} gridbroker agent --server ${url}`;

/** What a join token makes of the machine that uses it. */
export interface JoinTerms {
  /** The admin whose right these terms need, if they need one. */
  grantedBy?: string;
  ownerId: string;
  sharing: Sharing;
  /** User ids. */
  grants: string[];
  /** Laid over the machine's resource. A `name` here wins over the machine's own. */
  resource?: Partial<ResourceInput>;
}

export interface JoinTokenView {
  id: number;
  owner: Person;
  sharing: Sharing;
  grants: string[];
  name: string | null;
  expiresAt: number;
}

export interface Joined {
  name: string;
  ownerId: string;
  servesOthers: boolean;
}

export type Claimant = Pick<Viewer, 'id' | 'name' | 'email' | 'role'>;

/** Some jobs of one launch. */
export interface Claim {
  launch: Launch;
  slots: number[];
  user: Claimant;
  /** Other tasks will want its outputs as inputs. */
  hasSuccessors: boolean;
  /** Absent for a pilot, whose directory goes with it: it sends all results, and keeps nothing. */
  caps?: Caps;
}

export type Asked =
  | { kind: 'log'; attempt: string; stream: LogStream; offset: number; length: number }
  | { kind: 'probe'; needs: Need[] };
export type Question = Asked & { id: string };

/** The server's reply to a statement. Lists hold ids of attempts. */
export interface Orders {
  /** If it is not the statement's, nothing in the statement was believed, and the lease is not renewed. */
  session: string;
  /** That of the ad which the claims were matched with. */
  ticket?: string;
  claims: Claim[];
  stop: string[];
  /** Those of `stop` that are to take a checkpoint first. */
  leave: string[];
  /** To be given back, unless they have started. */
  withdraw: string[];
  /** No longer the agent's: to be killed, and never reported. */
  forget: string[];
  /** Wanted suspended by their users. */
  suspend: string[];
  questions: Question[];
}

const id = z.string().max(64);
const time = z.number().nonnegative();
const count = z.int().nonnegative();
const words = z.string().max(2000);
const hash = z.string().regex(HASH);
const attribute = z.union([words, z.number(), z.boolean(), z.array(words).max(LIMITS.listItems)]);

const ad = z.object({
  host: field.word,
  account: z.string().max(LIMITS.nameLength),
  cpus: count.min(1).max(LIMITS.cpus),
  memoryBytes: count,
  diskBytes: count,
  gpus: count.max(1000),
  gpuType: words.optional(),
  attributes: z
    .record(z.string().regex(/^[A-Za-z_]\w{0,99}$/), attribute)
    .refine((values) => Object.keys(values).length <= 200, 'has too many attributes')
    .refine((values) => JSON.stringify(values).length <= LONGEST_ATTRIBUTES, 'has attributes that are too long'),
  /** The owner's policy. */
  requirements: field.expression,
  rank: field.expression.optional(),
  /** Why it takes no job now. */
  closed: words.optional(),
  endsAt: time.optional(),
  leaseSeconds: z.int().min(LEASE_SECONDS.least).max(LEASE_SECONDS.most),
});
export type MachineAd = z.output<typeof ad>;

/** The receipt proves that this agent sent the content, so that it cannot pass off another's file as its own. */
const uploaded = z.object({ hash, size: count, receipt: hash });
export type Uploaded = z.output<typeof uploaded>;

const log = z.union([uploaded, z.object({ base64: z.base64().max(2 * INLINE_LOG_BYTES) })]);

const vitals: z.ZodType<Vitals> = z.object({
  cpuSeconds: z.number().nonnegative(),
  memoryBytes: z.number().nonnegative(),
  isSuspended: z.boolean(),
  saved: count,
  trouble: z.object({ count, cause: z.enum(Object.keys(TROUBLES) as Trouble[]) }).optional(),
});

/** `number` counts the attempt's checkpoints. */
const saving = { vitals: vitals.optional(), checkpoint: uploaded.extend({ number: count }).optional() };

const outputPath = field
  .scalar(innerPath)
  .refine((path) => new TextEncoder().encode(path).length <= LONGEST_OUTPUT_BYTES, 'is too long');

const report = z.object({
  id,
  ...saving,
  startedAt: time.optional(),
  /** The wrapper's exit mark. */
  exit: z
    .object({
      at: time,
      code: count.max(255).optional(),
      signal: count.max(127).optional(),
      interruption: z.enum(['walltime', 'memory', 'stopped', 'checkpointed']).optional(),
      setupError: words.optional(),
    })
    .optional(),
  /** Set when the machine ended the attempt, or would not begin it. */
  imposed: z
    .object({ cause: z.enum(['withdrawn', 'preempted', 'nodeFailure', 'siteError']), message: words })
    .optional(),
  logs: z.object({ stdout: log.optional(), stderr: log.optional() }),
  outputs: z.array(uploaded.extend({ path: outputPath, executable: z.boolean() })),
  unmatched: z.array(z.string()).max(LIMITS.listItems),
  /** An output that was left out, since its name cannot be stored. */
  unfit: words.optional(),
  oversize: words.optional(),
  cutLog: z.enum(['stdout', 'stderr']).optional(),
  leftovers: z.object({ count, example: words }).optional(),
  /** Where the machine keeps what it did not send. */
  directory: words.optional(),
});
export type Report = z.output<typeof report>;

const held = z.object({
  id,
  ...saving,
  startedAt: time.optional(),
  isSuspendedByOwner: z.boolean().optional(),
  isPausedByUser: z.boolean().optional(),
  /** It is already being stopped. */
  isEnding: z.boolean().optional(),
});
export type Held = z.output<typeof held>;

const answer = z.object({
  id,
  error: words.optional(),
  log: z.object({ base64: z.base64(), size: count }).optional(),
  found: z.array(z.boolean()).optional(),
});
export type Answer = z.output<typeof answer>;

const statementShape = z.object({
  session: id.optional(),
  sequence: count,
  /** The agent's clock, which its other times are on. */
  now: time,
  /** Spent by the next statement, so that an attempt which that one does not name can no longer begin. */
  ticket: id,
  ad: ad.optional(),
  backlog: count.max(10_000),
  held: z.array(held),
  reports: z.array(report),
  answers: z.array(answer),
  /** Ids of the questions that it is still working on. */
  answering: z.array(id),
  /** Whether the server may keep the reply until it has something to say. */
  waits: z.boolean(),
  /** The last statement. With `forGood` the machine leaves the registry too. */
  leaving: z.enum(['forNow', 'forGood']).optional(),
});

/** All that an agent holds, each time. It renews the lease. */
export type Statement = z.output<typeof statementShape>;
export const statement: z.ZodType<Statement> = statementShape;

/** The agent makes its own credential, so that a reply which is lost can be asked for again. */
export const joining: z.ZodType<Joining> = z.object({ name: field.word, credentialHash: hash, transient: z.boolean() });
export interface Joining {
  name: string;
  credentialHash: string;
  /** It leaves the registry when it stops, or when its lease runs out. */
  transient: boolean;
}
