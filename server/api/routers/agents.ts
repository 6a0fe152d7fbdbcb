import { z } from 'zod';
import type { JoinTokenView } from '../../model/agent';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { isAdmin } from '../../model/rights';
import { addJoinToken, listJoinTokens, removeJoinToken } from '../../store/agents';
import { listUsers } from '../../store/users';
import { hashOf, newToken } from '../auth/secrets';
import { conflict, forbidden, notFound } from '../errors';
import * as inputs from '../inputs';
import { userProcedure } from '../trpc';

const MOST_TOKENS = 1000;
const LONGEST_SECONDS = 30 * 86_400;

const tokenRequest = field.fields({
  /** By default the machine's host name. */
  name: field.word.optional(),
  ownerId: inputs.userId.optional(),
  sharing: inputs.sharing.default('private'),
  grants: z.array(inputs.userId).max(500).default([]),
  expires: field.duration.refine((seconds) => seconds <= LONGEST_SECONDS, 'is at most 30 days').prefault('1h'),
});

export const agents = {
  /** The only time that the token is shown. */
  createToken: userProcedure
    .input(tokenRequest.prefault({}))
    .mutation(async ({ ctx: { db, viewer }, input }): Promise<{ id: number; token: string; expiresAt: number }> => {
      const { name, ownerId = viewer.id, sharing, expires } = input;
      const grants = [...new Set(input.grants)];
      const servesOthers = ownerId !== viewer.id || sharing !== 'private' || grants.length > 0;
      if (servesOthers && !isAdmin(viewer)) {
        throw forbidden("Only an admin may let a machine take other users' jobs, since its owner can read them.");
      }
      const known = new Set((await listUsers(db)).map(({ id }) => id));
      const unknown = [ownerId, ...grants].find((id) => !known.has(id));
      if (unknown) throw invalid(unknown === ownerId ? 'ownerId' : 'grants', `there is no user ${unknown}`);
      if ((await listJoinTokens(db, ownerId)).length >= MOST_TOKENS) {
        throw conflict(`There are already ${MOST_TOKENS} unused join tokens. Revoke some first.`);
      }
      const [token, expiresAt] = [newToken('gbj_'), Date.now() + expires * 1000];
      const grantedBy = servesOthers ? viewer.id : undefined;
      const terms = { ownerId, sharing, grants, grantedBy, resource: name ? { name } : undefined };
      return { id: await addJoinToken(db, hashOf(token), terms, expiresAt), token, expiresAt };
    }),

  /** Those not yet used. An admin sees everyone's. */
  tokens: userProcedure.query(
    ({ ctx: { db, viewer } }): Promise<JoinTokenView[]> => listJoinTokens(db, isAdmin(viewer) ? undefined : viewer.id),
  ),

  revokeToken: userProcedure
    .input(field.fields({ id: inputs.number }))
    .mutation(async ({ ctx: { db, viewer }, input: { id } }): Promise<void> => {
      const isRemoved = await removeJoinToken(db, id, isAdmin(viewer) ? undefined : viewer.id);
      if (!isRemoved) throw notFound(`You have no join token ${id}.`);
    }),
};
