interface Named {
  id: string;
  after: readonly { id: string }[];
}

export interface GraphFault {
  task: string;
  message: string;
  /** The name in `after` that no task has. */
  unknown?: string;
  /** Each of these comes after the next, and the last after the first. */
  cycle?: string[];
}

const LONGEST_CYCLE_SHOWN = 50;

/** Repeated and unknown names or, if there are none, one cycle. */
export function graphFaults(tasks: readonly Named[]): GraphFault[] {
  const faults: GraphFault[] = [];
  const byId = new Map<string, Named>();
  for (const task of tasks) {
    if (byId.has(task.id)) faults.push({ task: task.id, message: `two tasks are named "${task.id}"` });
    byId.set(task.id, task);
  }
  for (const task of tasks) {
    for (const { id } of task.after) {
      if (byId.has(id)) continue;
      faults.push({ task: task.id, unknown: id, message: `"${task.id}" comes after "${id}", which is not a task` });
    }
  }
  if (faults.length) return faults;
  const cycle = findCycle(byId);
  return cycle ? [{ task: cycle[0] as string, cycle, message: describeCycle(cycle) }] : [];
}

/** Depth first, on a stack of its own, since chains can be deeper than the call stack. */
function findCycle(byId: Map<string, Named>): string[] | undefined {
  const isOnPath = new Map<string, boolean>();
  for (const root of byId.values()) {
    const path = [{ task: root, next: 0 }];
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const id = step.task.after[step.next++]?.id;
      isOnPath.set(step.task.id, id !== undefined);
      if (id === undefined) path.pop();
      else if (!isOnPath.has(id)) path.push({ task: byId.get(id) as Named, next: 0 });
      else if (isOnPath.get(id)) {
        const ids = path.map(({ task }) => task.id);
        return ids.slice(ids.indexOf(id));
      }
    }
  }
  return undefined;
}

function describeCycle(cycle: string[]): string {
  const omitted = cycle.length - LONGEST_CYCLE_SHOWN;
  const shown = omitted > 0 ? [...cycle.slice(0, LONGEST_CYCLE_SHOWN), `(${omitted} more)`] : cycle;
  return `these tasks form a cycle: ${[...shown, cycle[0]].join(' after ')}`;
}
