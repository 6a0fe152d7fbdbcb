// The file in which a machine's owner says on what terms it is offered. It never leaves the machine.
import type { z } from 'zod';
import * as field from './fields';
import { parseLocalHours } from './hours';
import { PRESETS } from './kinds';
import { remotePath } from './paths';
import { attributes } from './resource';

const EMAIL = /^[^\s@"\\]+@[^\s@"\\]+$/;
const lower = (text: string): string => text.toLowerCase();
const emails = field.listOf(field.matching(EMAIL, "a user's email address").transform(lower));
const path = field.scalar(remotePath);

export const EVERYONE = 'everyone';

const gpu = field.fields({
  /** As CUDA_VISIBLE_DEVICES names it. */
  id: field.word,
  type: field.word.transform(lower).optional(),
  /** What a sandbox must let through. */
  devices: field.listOf(path).default([]),
});
export type Gpu = z.output<typeof gpu>;

const policyFields = field.fields({
  preset: field.oneOf(PRESETS).optional(),

  /** Who may run beside the owner. By default, those whom the join token named. */
  trusted: field
    .listOf(field.matching(/^(everyone|[^\s@"\\]+@[^\s@"\\]+)$/i, 'an email address, or "everyone"').transform(lower))
    .optional(),
  untrusted: emails.default([]),
  /** The first is preferred most, after the owner. */
  prefer: emails.default([]),

  hours: field.listOf(field.scalar(parseLocalHours)).optional(),
  idle: field.duration.optional(),
  onReturn: field.oneOf(['suspend', 'evict', 'continue']).default('suspend'),
  evictAfter: field.duration.prefault('10m'),
  /** Files whose last use shows that the owner is there, in place of the terminals and the keyboard. */
  activity: field.listOf(path).optional(),
  /** Prints the milliseconds since the last input, as xprintidle does. */
  idleCommand: field.shellText.optional(),

  start: field.expression.optional(),
  rank: field.expression.optional(),
  suspend: field.expression.optional(),
  resume: field.expression.optional(),
  evict: field.expression.optional(),
  attributes: attributes.default({}),

  cpus: field.wholeNumber(1, 100_000).optional(),
  memory: field.size.optional(),
  gpus: field.listOf(gpu).optional(),

  sandbox: field.flag.optional(),
  account: field.account.optional(),
  /** For the sandbox. */
  network: field.flag.default(false),
  expose: field.listOf(path).default([]),
});

export type OwnerPolicy = z.output<typeof policyFields>;
export const ownerPolicy: z.ZodType<OwnerPolicy, z.input<typeof policyFields>> = policyFields;
