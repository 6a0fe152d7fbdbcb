import { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { isAdmin } from '../../model/rights';
import { formatSize } from '../../model/units';
import type { Viewer } from '../../model/views';
import { isUnfinished, type Study, type StudyView, studyPlan } from '../../simulator/study';
import type { Period } from '../../store/accounting';
import { loadConfiguration } from '../../store/configuration';
import type { Database } from '../../store/database';
import {
  addSimulation,
  listSimulations,
  removeSimulations,
  reportSimulation,
  simulationResult,
} from '../../store/simulations';
import { addUpload, uploadedSizes } from '../../store/uploads';
import { actsFor } from '../auth/permissions';
import { conflict, forbidden, notFound } from '../errors';
import * as inputs from '../inputs';
import type { Services } from '../services';
import { historyPeriod, historySwf } from '../simulations/history';
import { runSimulation } from '../simulations/runner';
import { controlProcedure, submitProcedure, userProcedure } from '../trpc';

type TraceFile = StudyView['trace'];

const byId = field.fields({ id: inputs.number });
const request = studyPlan
  .extend({
    /** An uploaded file in SWF, plain or gzip. */
    trace: field.fields({ name: inputs.name, hash: inputs.hash }).optional(),
    /** In place of a trace: the jobs that ended here in this period. */
    history: historyPeriod.optional(),
  })
  .refine(({ trace, history }) => !trace !== !history, 'Give either "trace" or "history".');

/** Calls that overlap must not pass the limit together. */
const inTurn = pLimit(1);

export const simulations = {
  /** Analyses an uploaded trace or the installation's history, and compares policies on it. */
  create: submitProcedure.input(request).mutation(({ ctx, input }): Promise<{ id: number }> => {
    const { db, files, viewer } = ctx;
    const { trace: uploaded, history, ...plan } = input;
    return inTurn(async () => {
      const own = await listSimulations(db, { ownerId: viewer.id });
      if (own.filter(({ state }) => isUnfinished(state)).length >= LIMITS.unfinishedSimulations) {
        throw conflict(`You have ${LIMITS.unfinishedSimulations} unfinished simulations. Wait for one, or cancel it.`);
      }
      const trace = await (uploaded ? checked(db, viewer, uploaded) : saveHistory(ctx, viewer, history as Period));
      const { patience } = (await loadConfiguration(db)).policy;
      const id = await addSimulation(db, viewer.id, { trace, plan });
      const oldest = own.slice(LIMITS.keptSimulations - 1).map((study) => study.id);
      await removeSimulations(db, oldest);
      void runSimulation(db, id, { file: files.pathOf(trace.hash), plan, patience });
      return { id };
    });
  }),

  /** Lists your simulations, or as an admin everyone's. */
  list: userProcedure.query(
    ({ ctx: { db, viewer } }): Promise<StudyView[]> =>
      listSimulations(db, isAdmin(viewer) ? {} : { ownerId: viewer.id }),
  ),

  /** Gives a simulation's state and progress, and its result once it has succeeded. */
  get: userProcedure.input(byId).query(async ({ ctx, input }): Promise<StudyView & { result: Study | null }> => {
    const view = await ownSimulation(ctx.db, ctx.viewer, input.id);
    return { ...view, result: view.state === 'succeeded' ? await simulationResult(ctx.db, input.id) : null };
  }),

  /** Stops a simulation that has not ended. */
  cancel: controlProcedure.input(byId).mutation(async ({ ctx, input }): Promise<void> => {
    await ownSimulation(ctx.db, ctx.viewer, input.id);
    await reportSimulation(ctx.db, input.id, { state: 'cancelled' });
  }),

  /** Deletes a simulation, and stops it if it has not ended. */
  remove: controlProcedure.input(byId).mutation(async ({ ctx, input }): Promise<void> => {
    await ownSimulation(ctx.db, ctx.viewer, input.id);
    await removeSimulations(ctx.db, [input.id]);
  }),
};

async function ownSimulation(db: Database, viewer: Viewer, id: number): Promise<StudyView> {
  const [view] = await listSimulations(db, { id });
  if (!view) throw notFound(`There is no simulation ${id}.`);
  if (!actsFor(viewer, view.owner.id)) throw forbidden(`Simulation ${id} belongs to another user.`);
  return view;
}

async function checked(db: Database, viewer: Viewer, trace: TraceFile): Promise<TraceFile> {
  const size = (await uploadedSizes(db, viewer.id, [trace.hash])).get(trace.hash);
  if (size === undefined) throw invalid('trace', `${trace.name} is not among your uploads: upload it first`);
  if (size > LIMITS.traceBytes) throw invalid('trace', `is larger than ${formatSize(LIMITS.traceBytes)}`);
  return trace;
}

/** Kept as an upload, so that another simulation can be run on the very same jobs. */
async function saveHistory({ db, files }: Services, viewer: Viewer, period: Period): Promise<TraceFile> {
  const file = await files.save(Readable.from(await historySwf(db, viewer, period), { objectMode: false }));
  await addUpload(db, viewer.id, file);
  return {
    name: `History until ${new Date(Math.min(period.to, Date.now())).toISOString().slice(0, 10)}`,
    hash: file.hash,
  };
}
