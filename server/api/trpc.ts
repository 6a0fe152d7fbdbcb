import { initTRPC } from '@trpc/server';
import { z } from 'zod';
import { authenticate } from './auth/authenticate';
import { isAdmin, requireOwnJobs, requireUser } from './auth/permissions';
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

export const userProcedure = publicProcedure.use(async ({ ctx, type, next }) => {
  const viewer = requireUser(await authenticate(ctx, ctx.headers));
  if (type === 'mutation') ctx.rates.take('mutations', viewer.id);
  return next({ ctx: { viewer } });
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
