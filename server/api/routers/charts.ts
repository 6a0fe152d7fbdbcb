import { z } from 'zod';
import * as field from '../../model/fields';
import { GROUPINGS, type SharePoint, type UsageRow } from '../../model/sharing-views';
import type { Gantt, Load } from '../../model/views';
import { sharesOver } from '../../store/accounting';
import { gantt } from '../../store/gantt';
import { loadOver } from '../../store/load';
import { usageBy } from '../accounting';
import { userProcedure } from '../trpc';

const MOST_BARS = 50_000;
const SHARE_POINTS = 120;

const time = z.number().min(0).max(Date.UTC(9999, 0)).transform(Math.round);
const period = field
  .fields({ from: time, to: time })
  .refine(({ from, to }) => from < to, { path: ['to'], message: 'must be later than "from"' });

export const charts = {
  gantt: userProcedure
    .input(period.safeExtend({ resource: field.word.optional(), mine: z.boolean().optional() }))
    .query(
      ({ ctx, input }): Promise<Gantt> =>
        gantt(ctx.db, { ...input, ownerId: input.mine ? ctx.viewer.id : undefined, limit: MOST_BARS }),
    ),

  load: userProcedure
    .input(period.safeExtend({ points: z.int().min(1).max(1000).default(120) }))
    .query(({ ctx, input }): Promise<Load> => loadOver(ctx.db, input.from, input.to, input.points)),
};

export const accounting = {
  usage: userProcedure
    .input(period.safeExtend({ by: z.enum(GROUPINGS) }))
    .query(({ ctx, input }): Promise<UsageRow[]> => usageBy(ctx.db, input, input.by)),

  shares: userProcedure
    .input(period)
    .query(({ ctx, input }): Promise<SharePoint[]> => sharesOver(ctx.db, input, SHARE_POINTS)),
};
