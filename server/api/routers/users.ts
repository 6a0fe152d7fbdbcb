import { z } from 'zod';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { type Invitation, type NewLink, type Person, ROLES, type UserRow } from '../../model/views';
import type { Database } from '../../store/database';
import { listInvitations, removeInvitation } from '../../store/links';
import { hasPassword, LastAdminError, listUsers, updateUser } from '../../store/users';
import { issueLink } from '../auth/links';
import { conflict, notFound } from '../errors';
import * as inputs from '../inputs';
import { adminProcedure, userProcedure } from '../trpc';
import { wake } from '../wake';

const role = z.enum(ROLES);

async function userWithId(db: Database, id: string): Promise<UserRow> {
  const user = (await listUsers(db)).find((candidate) => candidate.id === id);
  if (!user) throw notFound(`There is no user ${id}.`);
  return user;
}

export const users = {
  people: userProcedure.query(
    async ({ ctx }): Promise<Person[]> => (await listUsers(ctx.db)).map(({ id, name }) => ({ id, name })),
  ),

  list: adminProcedure.query(({ ctx }): Promise<UserRow[]> => listUsers(ctx.db)),

  update: adminProcedure
    .input(
      field.fields({
        id: inputs.userId,
        role: role.optional(),
        submits: z.boolean().optional(),
        disabled: z.boolean().optional(),
      }),
    )
    .mutation(async ({ ctx: { db, engine, audit }, input: { id, ...change } }): Promise<UserRow> => {
      await audit.describe(JSON.stringify({ user: (await userWithId(db, id)).email, ...change }));
      await updateUser(db, id, change).catch((error: unknown) => {
        throw error instanceof LastAdminError ? conflict(error.message) : error;
      });
      await wake(engine);
      return userWithId(db, id);
    }),

  invite: adminProcedure
    .input(field.fields({ email: inputs.email, role: role.default('user') }))
    .mutation(async ({ ctx: { db, viewer }, input }): Promise<NewLink> => {
      if ((await listUsers(db)).some(({ email }) => email === input.email))
        throw invalid('email', 'already has an account');
      return issueLink(db, { kind: 'invitation', ...input }, viewer.id);
    }),

  invitations: adminProcedure.query(({ ctx }): Promise<Invitation[]> => listInvitations(ctx.db)),

  revokeInvitation: adminProcedure
    .input(field.fields({ id: inputs.number }))
    .mutation(({ ctx, input }): Promise<void> => removeInvitation(ctx.db, input.id)),

  resetLink: adminProcedure
    .input(field.fields({ id: inputs.userId }))
    .mutation(async ({ ctx: { db, viewer, audit }, input: { id } }): Promise<NewLink> => {
      const { email, disabled } = await userWithId(db, id);
      await audit.describe(JSON.stringify({ user: email }));
      if (disabled) throw conflict('This account is disabled. Enable it first.');
      return issueLink(db, { kind: (await hasPassword(db, id)) ? 'reset' : 'setup', userId: id }, viewer.id);
    }),
};
