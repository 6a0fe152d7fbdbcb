import { initTRPC } from '@trpc/server';
import { z } from 'zod';
import { isAdmin, isOperator, type TokenScope } from '../model/rights';
import { openAudit, UNAUDITED } from './audit';
import { authenticate } from './auth/authenticate';
import { requireOwnJobs, requireSubmitter, requireUser } from './auth/permissions';
import { forbidden, problemsIn, publicError } from './errors';
import * as inputs from './inputs';
import type { Services } from './services';

export interface Context extends Services {
  headers: Headers;
  responseHeaders: Headers;
}

const t = initTRPC.context<Context>().create({
  // Keeps stack traces out of replies.
  isDev: false,
  errorFormatter: ({ shape, error }) => ({ ...shape, data: { ...shape.data, problems: problemsIn(error) } }),
  sse: { ping: { enabled: true, intervalMs: 10_000 }, client: { reconnectAfterInactivityMs: 30_000 } },
});

export const router = t.router;

export const publicProcedure = t.procedure.use(async ({ next }) => {
  const result = await next();
  if (!result.ok) throw publicError(result.error);
  return result;
});

/** Every token may query. Only those with one of these scopes may change anything. */
const signedIn = (...scopes: TokenScope[]) =>
  publicProcedure.use(async ({ ctx, type, next }) => {
    const viewer = requireUser(await authenticate(ctx, ctx.headers));
    if (type === 'mutation') {
      if (!scopes.includes(viewer.scope ?? 'all')) throw forbidden(`This token may only ${viewer.scope}.`);
      ctx.rates.take('mutations', viewer.id);
    }
    return next({ ctx: { viewer } });
  });

/** What an operator or an admin changes goes into the audit log. */
const audited = (...scopes: TokenScope[]) =>
  signedIn(...scopes).use(async ({ ctx: { db, viewer }, type, path, getRawInput, next }) => {
    const isLogged = type === 'mutation' && isOperator(viewer);
    const audit = isLogged ? await openAudit(db, viewer, path, await getRawInput()) : UNAUDITED;
    const result = await next({ ctx: { audit } });
    if (result.ok) return result;
    const error = publicError(result.error);
    await audit.fail(error.message);
    throw error;
  });

export const userProcedure = audited('all');

/** For what concerns the viewer alone, and so needs no audit. */
export const personalProcedure = signedIn('all');

/** For steering jobs that exist. */
export const controlProcedure = audited('all', 'submit');

export const submitProcedure = signedIn('all', 'submit').use(({ ctx, next }) => {
  requireSubmitter(ctx.viewer);
  return next();
});

export const operatorProcedure = userProcedure.use(({ ctx, next }) => {
  if (!isOperator(ctx.viewer)) throw forbidden('Only an operator or an admin may do this.');
  return next();
});

export const adminProcedure = userProcedure.use(({ ctx, next }) => {
  if (!isAdmin(ctx.viewer)) throw forbidden('Only an admin may do this.');
  return next();
});

/** Refuses an `id` of another user's job. A procedure may add more input. */
export const ownJobProcedure = userProcedure.input(z.object({ id: inputs.jobId })).use(async ({ ctx, input, next }) => {
  await requireOwnJobs(ctx.db, ctx.viewer, [input.id]);
  return next();
});
