import { tracked } from '@trpc/server';
import { z } from 'zod';
import * as field from '../../model/fields';
import { steers } from '../../model/rights';
import type { EventView, Viewer } from '../../model/views';
import type { Database } from '../../store/database';
import { type EventQuery, eventsAfter, lastEventNumber } from '../../store/events';
import { authenticate } from '../auth/authenticate';
import { requireUser } from '../auth/permissions';
import * as inputs from '../inputs';
import { type Context, userProcedure } from '../trpc';

const PAGE_EVENTS = 1000;
const CHANGES_APART_MILLISECONDS = 250;

export const events = {
  list: userProcedure
    .input(
      field
        .fields({
          id: inputs.jobId.optional(),
          after: inputs.number.default(0),
          limit: z.int().min(1).max(PAGE_EVENTS).default(PAGE_EVENTS),
        })
        .prefault({}),
    )
    .query(({ ctx, input }): Promise<EventView[]> => eventsFor(ctx.db, ctx.viewer, input)),

  /** Starts after `lastEventId`, or else with the next event. */
  follow: userProcedure
    .input(
      field
        .fields({ id: inputs.jobId.optional(), lastEventId: field.wholeNumber(0, 2 ** 31 - 1).nullish() })
        .prefault({}),
    )
    .subscription(async function* ({ ctx, input: { id, lastEventId }, signal }) {
      let after = lastEventId ?? (await lastEventNumber(ctx.db));
      // Gives a new client a number to resume from, should it be cut off before the first event.
      if (after !== lastEventId) yield tracked(String(after), [] as EventView[]);
      for await (const { viewer } of watchAsViewer(ctx, signal)) {
        for (;;) {
          const page = await eventsFor(ctx.db, viewer, { id, after, limit: PAGE_EVENTS });
          after = page.at(-1)?.id ?? after;
          if (page.length) yield tracked(String(after), page);
          if (page.length < PAGE_EVENTS) break;
        }
      }
    }),

  changes: userProcedure.subscription(async function* ({ ctx, signal }) {
    for await (const { version } of watchAsViewer(ctx, signal, CHANGES_APART_MILLISECONDS)) yield version;
  }),
};

/** A stream outlives the check at its start: it ends when its user is signed out or disabled. */
async function* watchAsViewer(
  ctx: Context,
  signal: AbortSignal | undefined,
  restMilliseconds?: number,
): AsyncGenerator<{ viewer: Viewer; version: number }> {
  for await (const version of ctx.changes.watch(signal, restMilliseconds)) {
    yield { viewer: requireUser(await authenticate(ctx, ctx.headers)), version };
  }
}

async function eventsFor(db: Database, viewer: Viewer, query: EventQuery): Promise<EventView[]> {
  const owned = await eventsAfter(db, query);
  return owned.map(({ ownerId, ...event }) => (steers(viewer, ownerId) ? event : { ...event, message: null }));
}
