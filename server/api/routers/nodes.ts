import * as field from '../../model/fields';
import type { NodeAttempt } from '../../model/nodes';
import { historyOfNode, runningOnNodes } from '../../store/nodes';
import * as inputs from '../inputs';
import { userProcedure } from '../trpc';

const MOST_RUNNING = 1000;
const MOST_HISTORY = 50;

export const nodes = {
  /** Our jobs that run on the resource now, the latest first. */
  running: userProcedure
    .input(field.fields({ resource: field.word }))
    .query(({ ctx, input }): Promise<NodeAttempt[]> => runningOnNodes(ctx.db, input.resource, MOST_RUNNING)),

  /** Our latest attempts on one node, with how each ended. */
  history: userProcedure
    .input(field.fields({ resource: field.word, node: inputs.name }))
    .query(({ ctx, input }): Promise<NodeAttempt[]> => historyOfNode(ctx.db, input.resource, input.node, MOST_HISTORY)),
};
