// What the dashboard shows of a workflow.
import { depthsOf } from './graph';
import type { StoredFile } from './job';
import { groupBy } from './lists';
import type { JobState } from './states';
import type { Gantt, StateCounts } from './views';
import { kindOf, parentsOf, type TaskSpec, type WorkflowPlan } from './workflow';
import type { WorkflowFile } from './workflow-file';

export interface GraphNode {
  /** A task's name, or the kind of several. */
  label: string;
  taskCount: number;
  /** Places among the nodes. */
  parents: number[];
  /** From 0, without gaps. */
  column: number;
  /** Of its jobs. Empty before submission. */
  counts: StateCounts;
  isCritical: boolean;
}

export interface WorkflowProgress {
  taskCount: number;
  nodes: GraphNode[];
  /** Oldest first. */
  plans: Pick<WorkflowPlan, 'at' | 'reason'>[];
  /** The one that was asked for. A workflow that observes has none. */
  plan: WorkflowPlan | null;
  actual: Gantt;
}

/** Submits the same work again. */
export interface WorkflowSource {
  file: WorkflowFile;
  inputs: StoredFile[];
  /** Those that it was submitted with. `file` has them already. */
  flags: Record<string, unknown>;
}

/** Graphs with more tasks are folded unless the viewer asks, and those above `most` always. */
export const GRAPH_NODES = { usual: 40, most: 300 } as const;

type Named = Pick<TaskSpec, 'name' | 'after'>;

export function graphOf(
  tasks: Named[],
  unfolded: boolean,
  criticalPath: string[],
  counts: Map<string, StateCounts> = new Map(),
): GraphNode[] {
  const parents = parentsOf(tasks);
  const depths = depthsOf(parents);
  const isFolded = tasks.length > GRAPH_NODES[unfolded ? 'most' : 'usual'];
  const kinds = new Set(isFolded ? [...new Set(tasks.map(({ name }) => kindOf(name)))].slice(0, GRAPH_NODES.most) : []);
  const labelOf = (name: string): string => (isFolded ? (kinds.has(kindOf(name)) ? kindOf(name) : '…') : name);
  const members = tasks.map(({ name }, at) => ({ name, at, depth: depths[at] ?? 0 }));
  const groups = [...groupBy(members, ({ name }) => labelOf(name))];
  const placeOf = new Map(groups.flatMap(([, own], place) => own.map(({ at }) => [at, place])));
  const firstDepths = groups.map(([, own]) => own.reduce((least, { depth }) => Math.min(least, depth), Infinity));
  const columns = [...new Set(firstDepths)].sort((a, b) => a - b);
  const critical = new Set(criticalPath);

  return groups.map(([label, own], place) => {
    const total: StateCounts = {};
    for (const [state, count] of own.flatMap(({ name }) => Object.entries(counts.get(name) ?? {}))) {
      total[state as JobState] = (total[state as JobState] ?? 0) + count;
    }
    const above = new Set(own.flatMap(({ at }) => parents[at] ?? []).map((parent) => placeOf.get(parent) as number));
    above.delete(place);
    return {
      label: own.length > 1 ? label : (own[0]?.name ?? label),
      taskCount: own.length,
      parents: [...above],
      column: columns.indexOf(firstDepths[place] ?? 0),
      counts: total,
      isCritical: own.some(({ name }) => critical.has(name)),
    };
  });
}
