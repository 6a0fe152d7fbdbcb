import { z } from 'zod';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { isTelescope } from '../../model/kinds';
import { type LoginInput, resourceConfig, type SignInStep, type TestStep } from '../../model/resource';
import { isAdmin } from '../../model/rights';
import { counted } from '../../model/units';
import type { LoginView, Viewer } from '../../model/views';
import { addCommand } from '../../store/commands';
import type { Database } from '../../store/database';
import { listResources } from '../../store/machines';
import {
  addLogin,
  countLiveAttempts,
  findResources,
  type LoginRecord,
  type ResourceRecord,
  removeLogin,
  shareLogin,
  updateLogin,
} from '../../store/registry';
import { listUsers } from '../../store/users';
import { actsFor } from '../auth/permissions';
import { conflict, forbidden, fromResource, notFound } from '../errors';
import * as inputs from '../inputs';
import { checkAccountChange, checkLogin } from '../login-rules';
import { managesLogin, RegistryViews } from '../registry-views';
import { userProcedure } from '../trpc';
import { wake, wakeAndSurvey } from '../wake';
import { resourceNamed } from './resources';

const MOST_LOGINS_PER_RESOURCE = 10;

const config = inputs.document<LoginInput>();

async function findLogin(db: Database, id: number): Promise<{ resource: ResourceRecord; login: LoginRecord }> {
  const [resource] = await findResources(db, { loginId: id });
  const login = resource?.logins.find((candidate) => candidate.id === id);
  if (!resource || !login) throw notFound(`There is no login ${id}.`);
  return { resource, login };
}

async function viewOf({ db, viewer }: { db: Database; viewer: Viewer }, id: number): Promise<LoginView> {
  const { resource, login } = await findLogin(db, id);
  return (await RegistryViews.open(db, viewer)).login(resource, login);
}

const loginProcedure = userProcedure.input(z.object({ id: inputs.number })).use(async ({ ctx, input, next }) => {
  const found = await findLogin(ctx.db, input.id);
  if (!actsFor(ctx.viewer, found.login.ownerId)) throw forbidden('This login belongs to another user.');
  return next({ ctx: found });
});

/** An admin may remove a user's own login, but not use, change or share it. */
const managedLoginProcedure = loginProcedure.use(({ ctx, next }) => {
  if (!managesLogin(ctx.viewer, ctx.login)) throw forbidden('This login belongs to another user.');
  return next();
});

const siteProcedure = managedLoginProcedure.use(({ ctx, next }) => {
  ctx.rates.take('siteCalls', ctx.viewer.id);
  return next();
});

export const logins = {
  list: userProcedure
    .input(field.fields({ resource: field.word.optional() }).prefault({}))
    .query(async ({ ctx: { db, viewer }, input }): Promise<LoginView[]> => {
      const views = await RegistryViews.open(db, viewer);
      const resources = input.resource ? [await resourceNamed(db, input.resource)] : await listResources(db, false);
      return resources.flatMap((resource) =>
        resource.logins.filter((login) => views.concernsViewer(login)).map((login) => views.login(resource, login)),
      );
    }),

  add: userProcedure
    .input(field.fields({ resource: field.word, config, ownKey: z.boolean().optional() }))
    .mutation(async ({ ctx, input }): Promise<LoginView> => {
      const { db, viewer } = ctx;
      const resource = await resourceNamed(db, input.resource);
      const ownKey = input.ownKey ?? Boolean(resource.config.ssh && !input.config?.identityFile);
      checkLogin(viewer, resource.config, input.config, ownKey);
      if (isTelescope(resourceConfig.parse(resource.config).kind) && resource.logins.length) {
        throw conflict(`${resource.name} has its login. Share that one: a telescope takes one controller.`);
      }
      const owned = resource.logins.filter(({ ownerId }) => ownerId === viewer.id);
      if (!isAdmin(viewer) && owned.length >= MOST_LOGINS_PER_RESOURCE) {
        throw conflict(`You already have ${counted(owned.length, 'login')} on ${resource.name}. Remove one first.`);
      }
      ctx.rates.take('siteCalls', viewer.id);
      const id = await addLogin(db, resource.id, {
        ownerId: viewer.id,
        config: input.config,
        ownKey,
        sharing: 'private',
      });
      // A key that we make is not installed yet, so there is no survey to wait for.
      await (ownKey ? wake(ctx.engine) : wakeAndSurvey(ctx.engine, id));
      return viewOf(ctx, id);
    }),

  update: siteProcedure.input(z.object({ config })).mutation(async ({ ctx, input }): Promise<LoginView> => {
    const { db, login } = ctx;
    checkLogin(ctx.viewer, ctx.resource.config, input.config, login.ownKey);
    checkAccountChange(login.config, input.config, await countLiveAttempts(db, [login]));
    await updateLogin(db, login.id, input.config);
    await wake(ctx.engine);
    return viewOf(ctx, login.id);
  }),

  remove: loginProcedure.mutation(async ({ ctx }): Promise<void> => {
    const live = await removeLogin(ctx.db, ctx.login.id);
    await wake(ctx.engine);
    if (live) throw conflict(`This login still has ${counted(live, 'job')}. Cancel them, or wait until they end.`);
  }),

  share: managedLoginProcedure
    .input(z.object({ sharing: inputs.sharing, grants: z.array(inputs.userId).max(500).default([]) }))
    .mutation(async ({ ctx, input: { id, sharing, grants } }): Promise<LoginView> => {
      if (!isAdmin(ctx.viewer)) throw forbidden('Only an admin may share a login.');
      const users = await listUsers(ctx.db);
      const unknown = grants.find((userId) => !users.some((user) => user.id === userId));
      if (unknown) throw invalid('grants', `there is no user ${unknown}`);
      const reachesUsers = sharing === 'everyone' || users.some((user) => grants.includes(user.id) && !isAdmin(user));
      if (reachesUsers && ctx.login.survey?.readsServerData) {
        throw conflict("This account can read the server's data, so only admins may run under it.");
      }
      await shareLogin(ctx.db, id, sharing, grants);
      await wake(ctx.engine);
      return viewOf(ctx, id);
    }),

  publicKey: managedLoginProcedure.query(({ ctx }): Promise<string> => {
    if (!ctx.login.ownKey) throw conflict('This login has no key of its own.');
    return ctx.engine.publicKey({ login: ctx.login.id });
  }),

  reconnect: siteProcedure.mutation(async ({ ctx, input: { id } }): Promise<LoginView> => {
    await addCommand(ctx.db, { kind: 'registry', reconnect: id });
    await wakeAndSurvey(ctx.engine, id);
    return viewOf(ctx, id);
  }),

  signIn: siteProcedure
    .input(z.object({ answer: z.string().max(1000).optional() }))
    .mutation(
      ({ ctx, input }): Promise<SignInStep> =>
        fromResource(ctx.engine.signIn({ login: input.id, answer: input.answer })),
    ),

  test: siteProcedure.mutation(
    ({ ctx, input }): Promise<TestStep[]> => fromResource(ctx.engine.testLogin({ login: input.id })),
  ),
};
