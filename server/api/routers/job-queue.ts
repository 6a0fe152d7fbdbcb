// What every user may see of every job.
import { z } from 'zod';
import * as field from '../../model/fields';
import { toJobFile } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import { isFinal, JOB_STATES } from '../../model/states';
import { JOB_SORTS, type JobDetail, type JobRow, type Page, type StateCounts, type Viewer } from '../../model/views';
import type { Database } from '../../store/database';
import { CURSOR_PATTERN, listJobs } from '../../store/job-list';
import { jobRow } from '../../store/job-rows';
import { liveCounts } from '../../store/jobs';
import { definitionOf } from '../../store/submissions';
import { actsFor, noSuchJob, rowFor } from '../auth/permissions';
import * as inputs from '../inputs';
import { userProcedure } from '../trpc';

const LONGEST_WAIT_SECONDS = 25;

const byId = field.fields({ id: inputs.jobId });

const listInput = field.fields({
  states: z.array(z.enum(JOB_STATES)).max(JOB_STATES.length).optional(),
  owner: inputs.userId.optional(),
  mine: z.boolean().optional(),
  resource: field.word.optional(),
  search: field.text(LIMITS.nameLength).optional(),
  array: inputs.jobId.optional(),
  sort: z.enum(JOB_SORTS).default('id'),
  order: z.enum(['asc', 'desc']).default('desc'),
  cursor: z.string().regex(CURSOR_PATTERN, 'is not a cursor of this list').nullish(),
  /** TanStack Query's infinite queries send it. */
  direction: z.literal('forward').optional(),
  limit: z.int().min(1).max(1000).default(50),
});

export async function statusOf(db: Database, viewer: Viewer, id: string): Promise<JobRow> {
  const row = await jobRow(db, id);
  if (!row) throw noSuchJob(id);
  return rowFor(viewer, row);
}

export const jobQueue = {
  list: userProcedure
    .input(listInput.prefault({}))
    .query(async ({ ctx: { db, viewer }, input }): Promise<Page<JobRow>> => {
      const page = await listJobs(db, {
        ...input,
        states: input.states?.length ? input.states : undefined,
        ownerId: input.mine ? viewer.id : input.owner,
        search: input.search?.trim(),
        cursor: input.cursor ?? undefined,
      });
      return { ...page, rows: page.rows.map((row) => rowFor(viewer, row)) };
    }),

  counts: userProcedure
    .input(field.fields({ mine: z.boolean().optional() }).prefault({}))
    .query(({ ctx, input }): Promise<StateCounts> => liveCounts(ctx.db, input.mine ? ctx.viewer.id : undefined)),

  status: userProcedure.input(byId).query(({ ctx, input }): Promise<JobRow> => statusOf(ctx.db, ctx.viewer, input.id)),

  get: userProcedure.input(byId).query(async ({ ctx: { db, viewer }, input }): Promise<JobDetail> => {
    const row = await statusOf(db, viewer, input.id);
    if (!actsFor(viewer, row.owner.id)) return { ...row, definition: null };
    const definition = await definitionOf(db, row.id);
    return { ...row, definition: { ...definition, file: toJobFile(definition.spec) } };
  }),

  wait: userProcedure
    .input(field.fields({ id: inputs.jobId, timeoutSeconds: z.number().min(0).max(LONGEST_WAIT_SECONDS).default(20) }))
    .query(async ({ ctx: { db, viewer, changes }, input, signal }): Promise<JobRow> => {
      const over = new AbortController();
      const timer = setTimeout(() => over.abort(), input.timeoutSeconds * 1000);
      signal?.addEventListener('abort', () => over.abort());
      try {
        for await (const _ of changes.watch(over.signal)) {
          const row = await statusOf(db, viewer, input.id);
          if (isFinal(row.state)) return row;
        }
      } finally {
        clearTimeout(timer);
      }
      return statusOf(db, viewer, input.id);
    }),
};
