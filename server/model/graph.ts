// Directed graphs whose nodes are numbers, given as each node's parents. Nothing recurses, so depth is no limit.
import { largest } from './lists';

const NAMED_IN_CYCLE = 50;

export type Parents = readonly (readonly number[])[];

export function childrenOf(parents: Parents): number[][] {
  const children = parents.map((): number[] => []);
  for (const [node, own] of parents.entries()) for (const parent of own) children[parent]?.push(node);
  return children;
}

/** Every node after its parents; or, where no such order exists, nodes that each come after the next, in a ring. */
export function sortGraph(parents: Parents): { order: number[] } | { cycle: number[] } {
  const children = childrenOf(parents);
  const open = parents.map((own) => own.length);
  const order = [...parents.keys()].filter((node) => !open[node]);
  for (const node of order) {
    for (const child of children[node] ?? []) {
      open[child] = (open[child] ?? 0) - 1;
      if (!open[child]) order.push(child);
    }
  }
  if (order.length === parents.length) return { order };

  // Each node that is left has a parent that is left, so a walk along them must meet itself.
  const walk = new Set<number>();
  let node = open.findIndex(Boolean);
  while (!walk.has(node)) {
    walk.add(node);
    node = parents[node]?.find((parent) => open[parent]) as number;
  }
  const path = [...walk];
  return { cycle: path.slice(path.indexOf(node)) };
}

export function describeCycle(names: readonly (string | undefined)[]): string {
  const rest = names.length - NAMED_IN_CYCLE;
  const ring = [...names.slice(0, NAMED_IN_CYCLE), ...(rest > 0 ? [`${rest} more`] : []), names[0]];
  return `these tasks form a cycle: ${ring.join(' after ')}`;
}

/** The length of the longest chain of parents above each node. The graph must have no cycle. */
export function depthsOf(parents: Parents): number[] {
  const depths = parents.map(() => 0);
  const sorted = sortGraph(parents);
  for (const node of 'order' in sorted ? sorted.order : []) {
    depths[node] = largest(parents[node] ?? [], (parent) => (depths[parent] ?? 0) + 1);
  }
  return depths;
}

/** The starts, and all that can be reached from them. */
export function reachable<Node>(starts: Iterable<Node>, next: (node: Node) => Iterable<Node>): Set<Node> {
  const found = new Set(starts);
  for (const node of found) for (const other of next(node)) found.add(other);
  return found;
}
