import { TRPCError } from '@trpc/server';
import { z } from 'zod';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { type LinkView, SHORTEST_PASSWORD, type Viewer } from '../../model/views';
import { isDuplicate } from '../../store/columns';
import type { Database } from '../../store/database';
import { type Claim, findLink, type LinkRecord, redeemLink } from '../../store/links';
import { activeUser, changePassword, nobodyHasPassword, renameUser } from '../../store/users';
import { authenticate } from '../auth/authenticate';
import { hashOf } from '../auth/secrets';
import { LONGEST_PASSWORD } from '../auth/sessions';
import { forbidden, notFound } from '../errors';
import { CLIENT_ADDRESS } from '../http/client-address';
import * as inputs from '../inputs';
import { type Context, publicProcedure, userProcedure } from '../trpc';
import { wake } from '../wake';

const token = z.string().trim().max(200);
const anyPassword = z.string().max(LONGEST_PASSWORD, `is longer than ${LONGEST_PASSWORD} characters`);
const newPassword = anyPassword.min(SHORTEST_PASSWORD, `must have at least ${SHORTEST_PASSWORD} characters`);
const person = z.object({ name: inputs.name, email: inputs.email });

export const accounts = {
  me: publicProcedure.query(async ({ ctx }): Promise<Viewer | null> => (await authenticate(ctx, ctx.headers)) ?? null),

  needsSetup: publicProcedure.query(({ ctx }): Promise<boolean> => nobodyHasPassword(ctx.db)),

  /** A mutation, so that the token is never in a URL. */
  link: publicProcedure.input(field.fields({ token })).mutation(async ({ ctx, input }): Promise<LinkView> => {
    const { kind, email } = await linkWith(ctx.db, input.token);
    return { kind, email };
  }),

  redeem: publicProcedure
    .input(field.fields({ token, password: newPassword, name: z.string().optional(), email: z.string().optional() }))
    .mutation(async ({ ctx, input }): Promise<Viewer> => {
      const link = await linkWith(ctx.db, input.token);
      const claim: Claim = {
        person:
          link.kind === 'reset' ? undefined : field.validate(person, { ...input, email: link.email ?? input.email }),
        passwordHash: await ctx.sessions.hashPassword(input.password),
      };
      const user = await redeemLink(ctx.db, link, claim).catch((error: unknown) => {
        throw isDuplicate(error) ? invalid('email', 'already has an account') : error;
      });
      if (!user) throw deadLink();
      await wake(ctx.engine);
      return startSession(ctx, user.email, input.password);
    }),

  signIn: publicProcedure
    .input(field.fields({ email: inputs.email, password: anyPassword }))
    .mutation(({ ctx, input: { email, password } }): Promise<Viewer> => {
      countTry(ctx, email);
      return startSession(ctx, email, password);
    }),

  signOut: publicProcedure.mutation(async ({ ctx }): Promise<void> => {
    setCookies(ctx, await ctx.sessions.signOut(ctx.headers));
  }),

  /** Signs the user out everywhere else. */
  changePassword: userProcedure
    .input(field.fields({ current: anyPassword, password: newPassword }))
    .mutation(async ({ ctx, input: { current, password } }): Promise<void> => {
      const { id, email } = ctx.viewer;
      ctx.rates.take('passwordTries', id);
      if (!(await ctx.sessions.signIn(email, current))) throw invalid('current', 'is not your password');
      await changePassword(ctx.db, id, await ctx.sessions.hashPassword(password));
      await startSession(ctx, email, password);
    }),

  rename: userProcedure.input(field.fields({ name: inputs.name })).mutation(async ({ ctx, input }): Promise<Viewer> => {
    await renameUser(ctx.db, ctx.viewer.id, input.name);
    return { ...ctx.viewer, name: input.name };
  }),
};

const deadLink = (): TRPCError => notFound('This link has expired, or has been used or replaced. Ask for a new one.');

async function linkWith(db: Database, token: string): Promise<LinkRecord> {
  const link = await findLink(db, hashOf(token));
  if (!link) throw deadLink();
  return link;
}

/** Tries are counted by where they come from, so that a stranger's do not use up the owner's. */
function countTry({ rates, sessions, headers }: Context, email: string): void {
  const isKnown = sessions.knows(headers, email);
  rates.take('passwordTries', `${email} ${isKnown ? 'known' : headers.get(CLIENT_ADDRESS)}`);
  if (!isKnown) rates.take('strangersTries', email);
}

async function startSession(ctx: Context, email: string, password: string): Promise<Viewer> {
  const session = await ctx.sessions.signIn(email, password);
  if (!session) throw new TRPCError({ code: 'UNAUTHORIZED', message: 'Wrong email address or password.' });
  const user = await activeUser(ctx.db, session.userId);
  if (!user) throw forbidden('This account is disabled.');
  setCookies(ctx, session.cookies);
  return user;
}

function setCookies({ responseHeaders }: Context, cookies: string[]): void {
  for (const cookie of cookies) responseHeaders.append('set-cookie', cookie);
}
