// Reordering the jobs that wait in the broker, and where they stand.

import { z } from 'zod';
import { demandOf } from '../../engine/queue';
import { objections } from '../../model/admission';
import { type AlterationFile, alteration } from '../../model/alteration';
import type { Command } from '../../model/commands';
import { InputError, invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { type Overrides, withOverrides } from '../../model/job';
import { jobFile, toJobFile } from '../../model/job-file';
import { groupBy } from '../../model/lists';
import { isOperator } from '../../model/rights';
import type { Standing } from '../../model/sharing-views';
import type { JobState } from '../../model/states';
import type { Controlled, Viewer } from '../../model/views';
import { loadConfiguration } from '../../store/configuration';
import type { Database } from '../../store/database';
import { jobsInStates } from '../../store/jobs';
import { loadJobs } from '../../store/live';
import { findResources } from '../../store/registry';
import { unlessAway } from '../errors';
import * as inputs from '../inputs';
import { controlProcedure, userProcedure } from '../trpc';
import { control, ids } from './job-control';

const IN_THE_BROKER: JobState[] = ['waiting', 'queued', 'held'];
const UNSENT = { unsent: true };
const MOST_STANDINGS = 100;

export const jobOrdering = {
  alter: controlProcedure
    .input(field.fields({ ids, changes: inputs.document<AlterationFile>() }))
    .mutation(({ ctx, input }): Promise<Controlled> => {
      const overrides = field.validate(alteration, input.changes);
      async function commandFor(jobs: string[]): Promise<Command> {
        await checkAlteration(ctx.db, ctx.viewer, jobs, overrides);
        return { kind: 'alter', jobs, by: ctx.viewer.name, overrides };
      }
      return control(ctx, input.ids, IN_THE_BROKER, commandFor, UNSENT);
    }),

  /** A user's job goes ahead of their own jobs. An operator's choice goes ahead of everyone's. */
  top: controlProcedure.input(field.fields({ ids })).mutation(
    ({ ctx, input }): Promise<Controlled> =>
      control(
        ctx,
        input.ids,
        IN_THE_BROKER,
        (jobs) => ({
          kind: 'top',
          jobs,
          by: ctx.viewer.name,
          ofAll: isOperator(ctx.viewer),
        }),
        UNSENT,
      ),
  ),

  /** Leaves out the ids that have no queued job. */
  standings: userProcedure
    .input(field.fields({ ids: z.array(inputs.jobId).max(MOST_STANDINGS) }))
    .query(async ({ ctx: { db, engine }, input }): Promise<Standing[]> => {
      const askedFor = new Map<string, string[]>();
      for (const id of new Set(input.ids)) {
        const [job] = await jobsInStates(db, [id], ['queued'], 1);
        if (job) askedFor.set(job, [...(askedFor.get(job) ?? []), id]);
      }
      const standings = (await unlessAway(engine.standings({ jobs: [...askedFor.keys()] }))) ?? [];
      return standings.flatMap((standing) => askedFor.get(standing.id)?.map((id) => ({ ...standing, id })) ?? []);
    }),
};

/** The changed jobs must be ones that their owners could have submitted. */
async function checkAlteration(db: Database, viewer: Viewer, jobs: string[], overrides: Overrides): Promise<void> {
  const { resource, priority } = overrides;
  if (resource && !(await findResources(db, { name: resource })).length) {
    throw invalid('resource', `there is no resource "${resource}"`);
  }
  const { policy } = await loadConfiguration(db);
  const alike = groupBy(await loadJobs(db, jobs), ({ id, index, progress }) =>
    JSON.stringify([index === undefined ? id : id.replace(/\.\d+$/, ''), progress.overrides]),
  );
  for (const job of Array.from(alike.values(), (group) => group.slice(0, 1)).flat()) {
    const { ownerId, spec: before } = demandOf(job, job.progress);
    const current = before.priority ?? 0;
    if (priority !== undefined && priority > current && !isOperator(viewer)) {
      throw invalid('priority', `only an operator may raise it, and job ${job.id} has ${current}`);
    }
    const after = field.validate(jobFile, toJobFile(withOverrides(before, overrides)));
    const earlier = objections(policy, ownerId, before).map(({ message }) => message);
    const problems = objections(policy, ownerId, after).filter(({ message }) => !earlier.includes(message));
    if (problems.length) throw new InputError(problems);
  }
}
