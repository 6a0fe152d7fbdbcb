// How the grid is shared, as admins write it. The store keeps it as written; this schema reads it.

import { z } from 'zod';
import { parseMoment, parseTimeZone } from '../calendar';
import * as field from '../fields';
import { parseHours } from '../hours';
import { LIMITS } from '../limits';
import { LIMIT_SCOPES, ORDERINGS } from '../policy';
import { ruleFile } from '../rules';
import { OBJECTIVES } from '../satisfaction';
import { parseDuration } from '../units';

const MOST_USERS = 20_000;
const MOST_POINTS = 1_000_000_000;

const name = field.word;
const amount = field.wholeNumber(0, 1_000_000_000);
const points = field.wholeNumber(0, MOST_POINTS);
const email = field.matching(/^[^\s@,]+@[^\s@,]+$/, 'an email address').transform((text) => text.toLowerCase());
const users = field.listOf(email, MOST_USERS);
const names = field.listOf(name);

/** Stays text, since its meaning depends on the configuration's time zone. */
const zoned = (parse: (text: string, timeZone: string) => unknown): field.Field<string> =>
  field.scalar((text) => {
    parse(field.checkText(text, LIMITS.nameLength), 'UTC');
    return text;
  });

const signedDuration = field.scalar((text) => {
  const typed = field.checkText(text, LIMITS.nameLength).trim();
  return typed.startsWith('-') ? -parseDuration(typed.slice(1)) : parseDuration(typed);
});

const window = { name, resource: name, from: zoned(parseMoment), to: zoned(parseMoment) };

/** The lists whose entries go by their `name`. */
export const SECTIONS = {
  queues: field.fields({
    name,
    slots: amount.optional(),
    policy: field.oneOf(ORDERINGS).optional(),
    resources: names.optional(),
    users: users.optional(),
    maxCpus: field.wholeNumber(1, LIMITS.cpus).optional(),
    maxMemory: field.size.optional(),
    maxTime: field.duration.optional(),
    hours: field.listOf(zoned(parseHours), 100).optional(),
  }),
  projects: field.fields({
    name,
    parent: name.optional(),
    tickets: points.optional(),
    functional: points.optional(),
    override: points.optional(),
    users: users.optional(),
  }),
  departments: field.fields({
    name,
    users: users.optional(),
    resources: names.optional(),
    queues: names.optional(),
    projects: names.optional(),
  }),
  limits: field.fields({
    name,
    jobs: amount.optional(),
    cpus: amount.optional(),
    memory: field.size.optional(),
    gpus: amount.optional(),
    licences: field.counts(0).optional(),
    per: field.listOf(field.oneOf(LIMIT_SCOPES)).optional(),
    users: users.optional(),
    projects: names.optional(),
    departments: names.optional(),
    queues: names.optional(),
    resources: names.optional(),
  }),
  reservations: field.fields({
    ...window,
    cpus: field.wholeNumber(1, LIMITS.cpus).optional(),
    users: users.optional(),
    projects: names.optional(),
  }),
  maintenance: field.fields(window),
  rules: ruleFile,
};

export type Section = keyof typeof SECTIONS;
export const SECTION_NAMES = Object.keys(SECTIONS) as Section[];

export const patienceFile = field.fields({
  factor: field.decimal(0, 1000).optional(),
  base: signedDuration.optional(),
  steepness: field.decimal(0.1, 10).optional(),
});

const settingsShape = {
  defaultQueue: name.optional(),
  defaultTickets: points.optional(),
  halfLife: field.duration.optional(),
  timeZone: field.scalar(parseTimeZone).optional(),
  patience: patienceFile.optional(),
  milp: field.oneOf(OBJECTIVES).optional(),
  weights: field
    .fields({
      share: points.optional(),
      functional: points.optional(),
      waiting: points.optional(),
      deadline: points.optional(),
    })
    .optional(),
};

export const settingsFile = field.fields(settingsShape);

const listsShape = Object.fromEntries(
  SECTION_NAMES.map((section) => [
    section,
    z.array(SECTIONS[section]).max(LIMITS.listItems, `has more than ${LIMITS.listItems} entries`).default([]),
  ]),
) as { [Name in Section]: z.ZodDefault<z.ZodArray<(typeof SECTIONS)[Name]>> };

/** Each entry by itself. contradictions.ts checks them against each other. */
export const configurationFile = field.fields({ ...settingsShape, ...listsShape });
export type ConfigurationFile = z.input<typeof configurationFile>;
export type Configuration = z.output<typeof configurationFile>;
