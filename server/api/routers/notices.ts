import { z } from 'zod';
import * as field from '../../model/fields';
import { mailSettings } from '../../model/mail';
import { type MailChoice, NOTICE_KINDS, type NoticePage } from '../../model/notices';
import type { Viewer } from '../../model/views';
import type { Database } from '../../store/database';
import { mailedKinds, markRead, noticePage, setMailedKinds } from '../../store/notices';
import * as inputs from '../inputs';
import { personalProcedure } from '../trpc';

async function mailChoice(db: Database, { id, email }: Viewer): Promise<MailChoice> {
  return { kinds: await mailedKinds(db, id), address: email, available: mailSettings(process.env) !== undefined };
}

export const notices = {
  /** Your notices of the last 30 days, newest first. */
  list: personalProcedure
    .input(
      field
        .fields({
          /** Leaves out those that are marked as read. */
          unread: z.boolean().default(false),
          limit: z.int().min(1).max(1000).default(50),
          cursor: field.wholeNumber(1, 2 ** 31 - 1).nullish(),
        })
        .prefault({}),
    )
    .query(({ ctx, input: { unread, limit, cursor } }): Promise<NoticePage> => {
      return noticePage(ctx.db, ctx.viewer.id, { before: cursor ?? undefined, unreadOnly: unread, limit });
    }),

  /** Marks your notices as read. */
  read: personalProcedure
    .input(
      field
        .fields({
          /** The id of the newest one to mark. By default all are. */
          upTo: inputs.number.optional(),
        })
        .prefault({}),
    )
    .mutation(({ ctx, input }): Promise<void> => markRead(ctx.db, ctx.viewer.id, input.upTo)),

  /** Which kinds of notice are mailed to you. */
  mail: personalProcedure.query(({ ctx }): Promise<MailChoice> => mailChoice(ctx.db, ctx.viewer)),

  /** Chooses the kinds of notice that are mailed to you. */
  chooseMail: personalProcedure
    .input(field.fields({ kinds: z.array(field.oneOf(NOTICE_KINDS)).max(20) }))
    .mutation(async ({ ctx: { db, viewer }, input }): Promise<MailChoice> => {
      await setMailedKinds(db, viewer.id, input.kinds);
      return mailChoice(db, viewer);
    }),
};
