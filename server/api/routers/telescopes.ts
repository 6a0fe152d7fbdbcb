import { z } from 'zod';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { type JobFile, jobFile } from '../../model/job-file';
import { isTelescope } from '../../model/kinds';
import { resourceConfig } from '../../model/resource';
import type { FrameView, NightsView, ObservationPreview, TelescopeView } from '../../model/telescope-views';
import type { Page } from '../../model/views';
import type { Database } from '../../store/database';
import { type ResourceRecord, updateResource } from '../../store/registry';
import { notFound } from '../errors';
import { framePage } from '../frames';
import * as inputs from '../inputs';
import { outputCursor } from '../outputs';
import { operatorProcedure, ownJobProcedure, userProcedure } from '../trpc';
import { wake } from '../wake';
import { resourceNamed } from './resources';

const name = field.word;

async function telescopeNamed(db: Database, name: string): Promise<ResourceRecord> {
  const resource = await resourceNamed(db, name);
  if (!isTelescope(resourceConfig.parse(resource.config).kind)) throw notFound(`${name} is not a telescope.`);
  return resource;
}

export const telescopes = {
  /** Every telescope, with its state, weather, alarm and stop switch. */
  list: userProcedure.query(({ ctx }): Promise<TelescopeView[]> => ctx.engine.telescopes({ user: ctx.viewer.id })),

  /** What runs and what is planned in the next three nights. */
  nights: userProcedure.query(({ ctx }): Promise<NightsView> => ctx.engine.nights()),

  /** Turns on or off the switch that stops all commands to a telescope. */
  stop: operatorProcedure
    .input(field.fields({ name, stopped: z.boolean().default(true) }))
    .mutation(async ({ ctx: { db, engine, viewer }, input: { name, stopped } }): Promise<void> => {
      await updateResource(db, (await telescopeNamed(db, name)).id, { stoppedBy: stopped ? viewer.name : null });
      await wake(engine);
    }),

  /** Lets a telescope that failed to park or close take work again. */
  clearAlarm: operatorProcedure.input(field.fields({ name })).mutation(async ({ ctx, input }): Promise<void> => {
    await ctx.engine.clearAlarm({ name: (await telescopeNamed(ctx.db, input.name)).name });
  }),
};

export const observations = {
  /** Where and when an observation could be made, or why it cannot. */
  preview: userProcedure
    .input(field.fields({ job: inputs.document<JobFile>() }))
    .query(({ ctx, input }): Promise<ObservationPreview> => {
      const spec = field.validate(jobFile, input.job);
      if (!spec.observe) throw invalid('observe', 'is required');
      return ctx.engine.preview({ user: ctx.viewer.id, spec, scripts: false });
    }),

  /** The FITS files of a job, a series or a workflow, with what their headers say. */
  frames: ownJobProcedure
    .input(z.object({ cursor: outputCursor.nullish() }))
    .query(({ ctx, input }): Promise<Page<FrameView>> => framePage(ctx, input.id, input.cursor ?? undefined)),
};
