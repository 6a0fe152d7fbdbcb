import * as field from '../../model/fields';
import type { FleetView } from '../../model/pilots';
import { isAdmin } from '../../model/rights';
import { unlessAway } from '../errors';
import { RegistryViews } from '../registry-views';
import { userProcedure } from '../trpc';
import { resourceNamed } from './resources';

export const pilots = {
  /** For each login at the resource that concerns the viewer. */
  list: userProcedure
    .input(field.fields({ resource: field.word }))
    .query(async ({ ctx: { db, engine, viewer }, input }): Promise<FleetView[]> => {
      const { name, logins } = await resourceNamed(db, input.resource);
      const views = await RegistryViews.open(db, viewer);
      const visible = logins.filter((login) => isAdmin(viewer) || views.concernsViewer(login));
      const fleets = (await unlessAway(engine.pilots({ resource: name }))) ?? [];
      return fleets.filter(({ login }) => visible.some(({ id }) => id === login));
    }),
};
