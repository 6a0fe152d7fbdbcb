// What only a job's owner and admins may see.

import { z } from 'zod';
import type { Checkpoint } from '../../model/checkpoint';
import type { Explanation } from '../../model/explanation';
import { LIMITS } from '../../model/limits';
import type { LogMatches } from '../../model/logs';
import { steers } from '../../model/rights';
import { CAUSE_LABELS, isFinal, type JobState } from '../../model/states';
import type { AttemptView, JobRow, OutputFile, Page, Script } from '../../model/views';
import { attemptsOf, scriptsOf } from '../../store/attempts';
import { checkpointOf } from '../../store/checkpoints';
import { jobsInStates } from '../../store/jobs';
import { requireOwnJobs } from '../auth/permissions';
import { notFound } from '../errors';
import { logReader } from '../http/logs';
import * as inputs from '../inputs';
import { searchLog } from '../log-search';
import { outputCursor, outputPage } from '../outputs';
import { ownJobProcedure, userProcedure } from '../trpc';
import { statusOf } from './job-queue';

/** Someone who asks why about an array means the jobs that have not started. */
const MOST_PUZZLING_FIRST: JobState[] = ['queued', 'pending', 'held', 'waiting', 'suspended', 'running'];

export const jobRecords = {
  /** Operators may ask too. */
  why: userProcedure
    .input(z.object({ id: inputs.jobId }))
    .query(async ({ ctx: { db, engine, viewer }, input: { id } }): Promise<Explanation> => {
      await requireOwnJobs(db, viewer, [id], steers);
      const row = await statusOf(db, viewer, id);
      const state = MOST_PUZZLING_FIRST.find((candidate) => row.counts[candidate]);
      if (!state) return withoutTargets(row);
      const [job] = row.isArray ? await jobsInStates(db, [id], [state], 1) : [id];
      const explanation = job ? await engine.explain({ job }) : undefined;
      if (!explanation) return withoutTargets(await statusOf(db, viewer, id));
      return row.isArray ? { ...explanation, summary: `Job ${job}: ${explanation.summary}` } : explanation;
    }),

  attempts: ownJobProcedure.query(({ ctx, input }): Promise<AttemptView[]> => attemptsOf(ctx.db, input.id)),

  checkpoint: ownJobProcedure.query(async ({ ctx, input: { id } }): Promise<(Checkpoint & { url: string }) | null> => {
    const checkpoint = await checkpointOf(ctx.db, id);
    return checkpoint ? { ...checkpoint, url: `/api/jobs/${id}/checkpoint` } : null;
  }),

  scripts: ownJobProcedure
    .input(z.object({ attempt: inputs.number }))
    .query(async ({ ctx, input: { id, attempt } }): Promise<Script[]> => {
      const scripts = await scriptsOf(ctx.db, id, attempt);
      if (!scripts) throw notFound(`Job ${id} has no attempt ${attempt}.`);
      return scripts;
    }),

  /** Finds text in a log, in either case. Each call searches a stretch, from `cursor` on. */
  searchLog: ownJobProcedure
    .input(
      z.object({
        text: z.string().min(1).max(LIMITS.nameLength),
        stream: z.enum(['stdout', 'stderr']).default('stdout'),
        attempt: inputs.number.optional(),
        cursor: z.int().min(0).nullish(),
      }),
    )
    .query(
      async ({ ctx, input: { id, text, stream, attempt, cursor } }): Promise<LogMatches> =>
        searchLog(await logReader(ctx, id, stream, attempt), text, cursor ?? 0),
    ),

  outputs: ownJobProcedure
    .input(z.object({ cursor: outputCursor.nullish(), logs: z.boolean().default(false) }))
    .query(
      ({ ctx, input }): Promise<Page<OutputFile>> =>
        outputPage(ctx.db, input.id, input.logs, input.cursor ?? undefined),
    ),
};

function withoutTargets({ isArray, counts, jobCount, state, cause, reason }: JobRow): Explanation {
  const detail = reason ?? (cause && isFinal(state) ? `${CAUSE_LABELS[cause]}.` : `The job is ${state}.`);
  const tally = `${counts[state]} of ${jobCount} jobs ${isFinal(state) ? state : `are ${state}`}. The first: `;
  return { summary: isArray ? tally + detail : detail, runnable: true, rows: [] };
}
