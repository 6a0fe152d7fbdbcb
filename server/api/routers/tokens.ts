import { z } from 'zod';
import * as field from '../../model/fields';
import { TOKEN_SCOPES } from '../../model/rights';
import type { TokenView } from '../../model/views';
import { addToken, listTokens, removeToken } from '../../store/tokens';
import { hashOf, newToken } from '../auth/secrets';
import { conflict, notFound } from '../errors';
import * as inputs from '../inputs';
import { userProcedure } from '../trpc';

const MOST_TOKENS = 100;

export const tokens = {
  list: userProcedure.query(({ ctx }): Promise<TokenView[]> => listTokens(ctx.db, ctx.viewer.id)),

  /** The only time that the token is shown. */
  create: userProcedure
    .input(
      field.fields({
        name: inputs.name,
        scope: z.enum(TOKEN_SCOPES).default('all'),
        days: z.int().min(1).max(3660).optional(),
      }),
    )
    .mutation(async ({ ctx: { db, viewer }, input: { name, scope, days } }): Promise<TokenView & { token: string }> => {
      if ((await listTokens(db, viewer.id)).length >= MOST_TOKENS) {
        throw conflict(`You already have ${MOST_TOKENS} tokens. Revoke one first.`);
      }
      const token = newToken('gb_');
      const expiresAt = days ? new Date(Date.now() + days * 86_400_000) : undefined;
      const view = await addToken(db, {
        userId: viewer.id,
        name,
        scope,
        hash: hashOf(token),
        start: token.slice(0, 8),
        expiresAt,
      });
      return { ...view, token };
    }),

  revoke: userProcedure.input(field.fields({ id: inputs.number })).mutation(async ({ ctx, input }): Promise<void> => {
    if (!(await removeToken(ctx.db, ctx.viewer.id, input.id))) throw notFound(`You have no token ${input.id}.`);
  }),
};
