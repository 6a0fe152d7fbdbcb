import { z } from 'zod';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import {
  type HostKey,
  type ResourceFile,
  type ResourceInput,
  resourceFile,
  splitResourceFile,
} from '../../model/resource';
import { counted } from '../../model/units';
import type { ResourceDetail, ResourceRow, Viewer } from '../../model/views';
import { addCommand } from '../../store/commands';
import type { Database } from '../../store/database';
import { listResources } from '../../store/machines';
import {
  addResource,
  countLiveAttempts,
  findResources,
  type ResourceRecord,
  removeResource,
  updateResource,
} from '../../store/registry';
import { conflict, fromResource, notFound } from '../errors';
import * as inputs from '../inputs';
import { checkLogin } from '../login-rules';
import { RegistryViews } from '../registry-views';
import { checkResourceChange } from '../resource-rules';
import { adminProcedure, type Context, operatorProcedure, userProcedure } from '../trpc';
import { wake, wakeAndSurvey } from '../wake';

const name = field.word;

export async function resourceNamed(db: Database, name: string): Promise<ResourceRecord> {
  const [resource] = await findResources(db, { name });
  if (!resource) throw notFound(`There is no resource "${name}".`);
  return resource;
}

async function detailOf({ db, viewer }: { db: Database; viewer: Viewer }, name: string): Promise<ResourceDetail> {
  return (await RegistryViews.open(db, viewer)).detail(await resourceNamed(db, name));
}

export const resources = {
  list: userProcedure
    .input(field.fields({ machines: z.boolean().default(true) }).prefault({}))
    .query(async ({ ctx: { db, viewer }, input }): Promise<ResourceRow[]> => {
      const views = await RegistryViews.open(db, viewer);
      return (await listResources(db, input.machines)).map((resource) => views.row(resource));
    }),

  get: userProcedure.input(field.fields({ name })).query(({ ctx, input }) => detailOf(ctx, input.name)),

  add: adminProcedure
    .input(
      field.fields({
        file: inputs.document<ResourceFile>(),
        withLogin: z.boolean().default(true),
        ownKey: z.boolean().default(false),
        sharing: inputs.sharing.default('private'),
      }),
    )
    .mutation(async ({ ctx, input }): Promise<ResourceDetail & { loginId: number | null }> => {
      const { name } = field.validate(resourceFile, input.file);
      const { resource, login: config } = splitResourceFile(input.file);
      const { withLogin, ownKey, sharing } = input;
      if (withLogin) checkLogin(ctx.viewer, resource, config, ownKey);
      const login = withLogin ? { ownerId: ctx.viewer.id, config, ownKey, sharing } : undefined;
      if (!(await addResource(ctx.db, name, resource, login))) throw invalid('name', `"${name}" is already registered`);
      const loginId = (await resourceNamed(ctx.db, name)).logins[0]?.id ?? null;
      await (loginId ? wakeAndSurvey(ctx.engine, loginId) : wake(ctx.engine));
      return { ...(await detailOf(ctx, name)), loginId };
    }),

  update: adminProcedure
    .input(field.fields({ name, config: inputs.document<ResourceInput>() }))
    .mutation(async ({ ctx, input: { name, config } }): Promise<ResourceDetail> => {
      const resource = await resourceNamed(ctx.db, name);
      const { hasMoved } = checkResourceChange(resource, config);
      await updateResource(ctx.db, resource.id, { config, hostKeys: hasMoved ? [] : undefined });
      await wake(ctx.engine);
      return detailOf(ctx, name);
    }),

  drain: operatorProcedure
    .input(field.fields({ name, drained: z.boolean().default(true) }))
    .mutation(async ({ ctx, input: { name, drained } }): Promise<ResourceDetail> => {
      await updateResource(ctx.db, (await resourceNamed(ctx.db, name)).id, { drained });
      await wake(ctx.engine);
      return detailOf(ctx, name);
    }),

  remove: adminProcedure
    .input(field.fields({ name, abandon: z.boolean().default(false) }))
    .mutation(
      async ({ ctx, input }): Promise<void> => unregister(ctx, await resourceNamed(ctx.db, input.name), input.abandon),
    ),

  scanHostKeys: adminProcedure
    .input(field.fields({ name }))
    .mutation(async ({ ctx, input }): Promise<HostKey[]> => scan(ctx, await resourceNamed(ctx.db, input.name))),

  /** Scans again, so that what is trusted is both what the admin saw and what the host presents. */
  confirmHostKeys: adminProcedure
    .input(field.fields({ name, fingerprints: z.array(z.string().trim()).min(1, 'names no key').max(20) }))
    .mutation(async ({ ctx, input: { name, fingerprints } }): Promise<ResourceDetail> => {
      const resource = await resourceNamed(ctx.db, name);
      const hostKeys = (await scan(ctx, resource)).filter(({ fingerprint }) => fingerprints.includes(fingerprint));
      const unknown = fingerprints.find((fingerprint) => !hostKeys.some((key) => key.fingerprint === fingerprint));
      if (unknown !== undefined)
        throw invalid('fingerprints', `the host presents no key with the fingerprint ${unknown}`);
      await updateResource(ctx.db, resource.id, { hostKeys });
      const stopped = resource.logins.filter(({ state }) => state === 'hostKey');
      for (const { id } of stopped) await addCommand(ctx.db, { kind: 'registry', reconnect: id });
      await Promise.all([wake(ctx.engine), ...stopped.map(({ id }) => wakeAndSurvey(ctx.engine, id))]);
      return detailOf(ctx, name);
    }),
};

function scan({ engine, rates, viewer }: Context & { viewer: Viewer }, resource: ResourceRecord): Promise<HostKey[]> {
  if (!resource.config.ssh) throw conflict(`${resource.name} is not reached by ssh.`);
  rates.take('siteCalls', viewer.id);
  return fromResource(engine.scanHostKeys({ resource: resource.id }));
}

export async function unregister(
  { db, engine, viewer }: Context & { viewer: Viewer },
  { id, name, logins }: ResourceRecord,
  abandon: boolean,
): Promise<void> {
  if (abandon && (await countLiveAttempts(db, logins))) {
    // Drained first, or the abandoned jobs could be sent straight back.
    await updateResource(db, id, { drained: true });
    await addCommand(db, { kind: 'abandon', resource: id, by: viewer.name });
    await engine.wake();
  }
  const live = await removeResource(db, id);
  await wake(engine);
  if (live)
    throw conflict(`${name} still has ${counted(live, 'job')}. Drain it and wait, cancel them, or abandon them.`);
}
