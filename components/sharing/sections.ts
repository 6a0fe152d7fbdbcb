// The configuration's forms and tables, as data.

import { DEFAULT_TICKETS } from '@/server/model/configuration/policy';
import type { Section } from '@/server/model/configuration/schema';
import { DEFAULT_POLICY } from '@/server/model/policy';
import { RULE_ACTIONS, RULE_ATTRIBUTES } from '@/server/model/rules';
import { exactDuration } from '@/server/model/units';
import { type Codec, counts, lines, words } from '../form/codecs';
import type { Choices } from '../ui/field';

export interface FormField {
  key: string;
  label: string;
  placeholder?: string;
  hint?: string;
  codec?: Codec;
  choices?: Choices;
  /** The list whose names are offered. */
  names?: Section | 'resources';
  isMultiline?: boolean;
}

export interface SectionForm {
  title: string;
  noun: string;
  about: string;
  /** Rows of fields, after the name. */
  rows: FormField[][];
}

const users = (placeholder: string): FormField => ({
  key: 'users',
  label: 'Users',
  placeholder,
  hint: 'Email addresses, with commas between',
  codec: words,
});

const listOf = (key: Section | 'resources', label: string, placeholder = 'All'): FormField => ({
  key,
  label,
  placeholder,
  codec: words,
  names: key,
});

const resource: FormField = { key: 'resource', label: 'Resource', names: 'resources' };
const period: FormField[] = [
  { key: 'from', label: 'From', placeholder: '2027-03-01 08:00' },
  { key: 'to', label: 'To', placeholder: '2027-03-01 18:00' },
];

const ONLY_OUR_JOBS = 'On a cluster that others also submit to, it binds only our own jobs.';

export const SECTION_FORMS: Record<Section, SectionForm> = {
  queues: {
    title: 'Queues',
    noun: 'queue',
    about: "The broker's own. Each has its slots, resources, users and opening hours.",
    rows: [
      [
        { key: 'slots', label: 'Slots', placeholder: 'No limit', hint: 'Cpus that its jobs may hold at once' },
        {
          key: 'policy',
          label: 'Policy',
          choices: [
            ['', 'Balanced'],
            ['tickets', 'Tickets'],
            ['priority', 'POSIX priority'],
            ['fifo', 'First in, first out'],
          ],
        },
      ],
      [listOf('resources', 'Resources'), users('Everyone')],
      [
        { key: 'maxCpus', label: 'Most cpus', hint: 'For one job' },
        { key: 'maxMemory', label: 'Most memory', hint: 'Such as 64G' },
        { key: 'maxTime', label: 'Most time', hint: 'Such as 12h' },
      ],
      [
        {
          key: 'hours',
          label: 'Opening hours',
          placeholder: 'Always',
          hint: 'One span on each line, such as Mon-Fri 18:00-08:00 or weekends',
          codec: lines,
          isMultiline: true,
        },
      ],
    ],
  },
  projects: {
    title: 'Projects',
    noun: 'project',
    about: 'Projects that have work share the grid in proportion to their tickets.',
    rows: [
      [
        { key: 'tickets', label: 'Tickets', placeholder: String(DEFAULT_TICKETS), hint: 'Its share over time' },
        { key: 'functional', label: 'Functional tickets', placeholder: '0', hint: 'Its share of what runs now' },
        { key: 'override', label: 'Override tickets', placeholder: '0', hint: "Added to its jobs' priority" },
      ],
      [{ key: 'parent', label: 'Part of', placeholder: 'No other project', names: 'projects' }, users('Everyone')],
    ],
  },
  departments: {
    title: 'Departments',
    noun: 'department',
    about: 'Users in departments may use what any of theirs may. A user in none is not restricted.',
    rows: [
      [users('Nobody')],
      [listOf('resources', 'Resources'), listOf('queues', 'Queues'), listOf('projects', 'Projects')],
    ],
  },
  limits: {
    title: 'Limits',
    noun: 'limit',
    about: 'The most that the covered jobs may hold at once. A job that a limit holds back names it.',
    rows: [
      [
        { key: 'jobs', label: 'Jobs' },
        { key: 'cpus', label: 'Cpus' },
        { key: 'memory', label: 'Memory' },
        { key: 'gpus', label: 'GPUs' },
      ],
      [
        { key: 'licences', label: 'Licences', hint: 'Such as matlab:10', codec: counts },
        {
          key: 'per',
          label: 'For each',
          placeholder: 'All together',
          hint: 'user, project, department, queue or resource',
          codec: words,
        },
      ],
      [users('Everyone'), listOf('departments', 'Departments')],
      [listOf('projects', 'Projects'), listOf('queues', 'Queues'), listOf('resources', 'Resources')],
    ],
  },
  reservations: {
    title: 'Reservations',
    noun: 'reservation',
    about: `A reservation keeps cpus for users or projects. ${ONLY_OUR_JOBS}`,
    rows: [
      [resource, { key: 'cpus', label: 'Cpus', placeholder: 'All' }],
      period,
      [users('None'), listOf('projects', 'Projects', 'None')],
    ],
  },
  maintenance: {
    title: 'Maintenance',
    noun: 'maintenance window',
    about: `A window drains a resource in time: no job is sent that would still run then. ${ONLY_OUR_JOBS}`,
    rows: [[resource], period],
  },
  rules: {
    title: 'Rules',
    noun: 'rule',
    about: 'Conditions on running jobs. The first that a job meets acts on it.',
    rows: [
      [
        {
          key: 'when',
          label: 'When',
          placeholder: 'CpuTime > 3600',
          hint: `A ClassAd expression. It can also read ${Object.keys(RULE_ATTRIBUTES).join(', ')}.`,
          isMultiline: true,
        },
      ],
      [
        {
          key: 'action',
          label: 'Action',
          choices: [['', 'Choose one'], ...RULE_ACTIONS.map((action) => [action, action] as const)],
        },
      ],
    ],
  },
};

const weight = (key: keyof typeof DEFAULT_POLICY.weights, label: string): FormField => ({
  key: `weights.${key}`,
  label,
  placeholder: String(DEFAULT_POLICY.weights[key]),
});

export const settingsRows = (serverTimeZone: string): FormField[][] => [
  [
    { key: 'defaultQueue', label: 'Default queue', placeholder: 'None', names: 'queues' },
    { key: 'timeZone', label: 'Time zone', placeholder: serverTimeZone, hint: 'Of dates and hours that name none' },
  ],
  [
    { key: 'defaultTickets', label: 'Tickets without a project', placeholder: String(DEFAULT_TICKETS) },
    { key: 'halfLife', label: 'Half-life of usage', placeholder: exactDuration(DEFAULT_POLICY.halfLifeSeconds) },
  ],
  [weight('share', 'Weight of share'), weight('functional', 'Weight of functional tickets')],
  [weight('waiting', 'Weight of waiting'), weight('deadline', 'Weight of deadlines')],
  [
    {
      key: 'patience.factor',
      label: 'Acceptable wait: factor',
      placeholder: String(DEFAULT_POLICY.patience.factor),
      hint: "Times the job's length",
    },
    {
      key: 'patience.base',
      label: 'Acceptable wait: base',
      placeholder: exactDuration(DEFAULT_POLICY.patience.baseSeconds),
      hint: 'Added to that. It may be negative.',
    },
  ],
  [
    {
      key: 'patience.steepness',
      label: 'Steepness of satisfaction',
      placeholder: String(DEFAULT_POLICY.patience.steepness),
      hint: 'With 1 it halves when a job takes twice the acceptable time to end',
    },
    {
      key: 'milp',
      label: 'MILP planner',
      placeholder: 'Off',
      choices: [
        ['', 'Off'],
        ['tardiness', 'Least tardiness'],
        ['late', 'Fewest late jobs'],
      ],
    },
  ],
];
