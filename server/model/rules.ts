// Conditions on running jobs, and what is done to a job that meets one.
import type { z } from 'zod';
import * as field from './fields';

export const RULE_ACTIONS = ['migrate', 'requeue', 'suspend', 'hold', 'cancel'] as const;

/** What a rule can read, beside the attributes of the job's ad and of its target's. */
export const RULE_ATTRIBUTES = {
  CpuTime: 'cpu seconds of this attempt',
  WallTime: 'seconds since this attempt started',
  MemoryUsage: 'resident memory, in MiB',
  Attempt: 'the number of this attempt, from 1',
  JobName: "the job's name",
  Queue: "the broker's queue that the job names",
  Priority: 'its POSIX priority',
  Node: 'the node that it runs on',
  CanCheckpoint: 'whether it declares a checkpoint',
} as const;

export const ruleFile = field.fields({ name: field.word, when: field.expression, action: field.oneOf(RULE_ACTIONS) });
export type Rule = z.output<typeof ruleFile>;
