import { z } from 'zod';
import * as field from '../../model/fields';
import type { MachineRow } from '../../model/machines';
import { isAdmin } from '../../model/rights';
import type { Viewer } from '../../model/views';
import type { Database } from '../../store/database';
import { findMachines } from '../../store/machines';
import { type ResourceRecord, updateResource } from '../../store/registry';
import { forbidden, notFound } from '../errors';
import { RegistryViews } from '../registry-views';
import { userProcedure } from '../trpc';
import { wake } from '../wake';
import { resourceNamed, unregister } from './resources';

const name = field.word;

async function machineNamed(db: Database, name: string): Promise<ResourceRecord> {
  const resource = await resourceNamed(db, name);
  if (resource.config.kind !== 'agent') throw notFound(`No agent offers ${name}.`);
  return resource;
}

async function ownMachine({ db, viewer }: { db: Database; viewer: Viewer }, name: string): Promise<ResourceRecord> {
  const machine = await machineNamed(db, name);
  if (isAdmin(viewer) || machine.logins.some(({ ownerId }) => ownerId === viewer.id)) return machine;
  throw forbidden(`${name} is another user's machine.`);
}

export const machines = {
  list: userProcedure
    .input(
      field
        .fields({
          search: z.string().trim().max(200).optional(),
          mine: z.boolean().default(false),
          page: field.wholeNumber(1, 1_000_000).default(1),
        })
        .prefault({}),
    )
    .query(async ({ ctx: { db, viewer }, input }): Promise<{ total: number; rows: MachineRow[] }> => {
      const views = await RegistryViews.open(db, viewer);
      const { total, machines } = await findMachines(db, { ...input, ownerId: input.mine ? viewer.id : undefined });
      return { total, rows: machines.map((machine) => views.machine(machine)) };
    }),

  get: userProcedure
    .input(field.fields({ name }))
    .query(
      async ({ ctx: { db, viewer }, input }): Promise<MachineRow> =>
        (await RegistryViews.open(db, viewer)).machine(await machineNamed(db, input.name)),
    ),

  drain: userProcedure
    .input(field.fields({ name, drained: z.boolean().default(true) }))
    .mutation(async ({ ctx, input: { name, drained } }): Promise<void> => {
      await updateResource(ctx.db, (await ownMachine(ctx, name)).id, { drained });
      await wake(ctx.engine);
    }),

  remove: userProcedure
    .input(field.fields({ name, abandon: z.boolean().default(false) }))
    .mutation(
      async ({ ctx, input }): Promise<void> => unregister(ctx, await ownMachine(ctx, input.name), input.abandon),
    ),
};
