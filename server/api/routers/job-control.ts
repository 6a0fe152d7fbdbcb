import { z } from 'zod';
import type { Command } from '../../model/commands';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { lineageOf } from '../../model/ids';
import { LIMITS } from '../../model/limits';
import { isOperator, steers } from '../../model/rights';
import { type JobState, LIVE_STATES } from '../../model/states';
import { counted } from '../../model/units';
import type { Controlled, JobRow, Viewer } from '../../model/views';
import { addCommand } from '../../store/commands';
import { jobRows } from '../../store/job-rows';
import { jobsInStates, strandedJobs } from '../../store/jobs';
import { requireOwnJobs, requireSubmitter } from '../auth/permissions';
import * as inputs from '../inputs';
import { type Context, controlProcedure } from '../trpc';
import { wake } from '../wake';

const MOST_IDS = 10_000;
const MOST_JOBS = 10 * LIMITS.arrayJobs;

export const ids = z.array(inputs.jobId).min(1, 'names no job').max(MOST_IDS, `has more than ${MOST_IDS} ids`);

const simpleControl = (kind: 'cancel' | 'hold' | 'release' | 'suspend' | 'resume' | 'migrate', states: JobState[]) =>
  controlProcedure
    .input(field.fields({ ids }))
    .mutation(({ ctx, input }) => control(ctx, input.ids, states, (jobs) => ({ kind, jobs, by: ctx.viewer.name })));

export const jobControl = {
  cancel: simpleControl('cancel', LIVE_STATES),
  hold: simpleControl('hold', ['waiting', 'queued', 'pending']),
  release: simpleControl('release', ['held']),
  suspend: simpleControl('suspend', ['running']),
  resume: simpleControl('resume', ['suspended']),
  migrate: simpleControl('migrate', ['running', 'suspended']),

  retry: controlProcedure
    .use(({ ctx, next }) => {
      if (!isOperator(ctx.viewer)) requireSubmitter(ctx.viewer);
      return next();
    })
    .input(
      field.fields({
        ids,
        failed: z.boolean().default(false),
        memory: field.size.optional(),
        time: field.duration.optional(),
      }),
    )
    .mutation(({ ctx, input: { ids, failed, memory, time } }) =>
      control(ctx, ids, failed ? ['failed'] : ['failed', 'cancelled'], (jobs) => ({
        kind: 'retry',
        jobs,
        by: ctx.viewer.name,
        overrides: memory || time ? { memoryBytes: memory, timeSeconds: time } : undefined,
      })),
    ),
};

/** Does nothing unless every id is the viewer's to control. */
export async function control(
  { db, engine, viewer }: Context & { viewer: Viewer },
  ids: string[],
  states: JobState[],
  commandFor: (jobs: string[]) => Command | Promise<Command>,
  { unsent = false } = {},
): Promise<Controlled> {
  await requireOwnJobs(db, viewer, ids, steers);
  const jobs = await jobsInStates(db, ids, states, MOST_JOBS + 1, unsent);
  if (jobs.length > MOST_JOBS) throw invalid('ids', `name more than ${counted(MOST_JOBS, 'job')}`);
  const reached = new Set(jobs.flatMap(lineageOf));
  const unreached = await jobRows(
    db,
    [...new Set(ids)].filter((id) => !reached.has(id)),
  );
  const command = await commandFor(jobs);
  // What follows a task that is retried gets its chance again too.
  if (command.kind === 'retry') command.jobs = [...new Set([...jobs, ...(await strandedJobs(db, jobs))])];
  if (jobs.length) await addCommand(db, command);
  return {
    count: command.kind === 'retry' ? command.jobs.length : jobs.length,
    skipped: unreached.map((row) => ({ id: row.id, reason: whySkipped(row, states) })),
    applied: !jobs.length || (await wake(engine)),
  };
}

const either = new Intl.ListFormat('en', { type: 'disjunction' });

function whySkipped({ id, isArray, state }: JobRow, states: JobState[]): string {
  if (states === LIVE_STATES) return `Job ${id} has already ended.`;
  if (states.includes(state)) return `Job ${id} is already at a resource.`;
  return isArray
    ? `No job of ${id} is in the state ${either.format(states)}.`
    : `Job ${id} is in the state ${state}, not ${either.format(states)}.`;
}
