import { groupBy, sum } from '@/server/model/lists';
import type { GraphNode } from '@/server/model/workflow-views';

/** In CSS pixels. */
export const BOX = { width: 150, height: 44 } as const;
const GAP = { x: 44, y: 14 };

interface Placed {
  node: GraphNode;
  x: number;
  y: number;
}

export interface GraphLayout {
  boxes: Placed[];
  /** Critical ones last, so that they lie on top. */
  edges: { path: string; isCritical: boolean }[];
  width: number;
  height: number;
}

/** From left to right. Within a column, each node goes as near its parents' mean height as the others allow. */
export function layOutGraph(nodes: GraphNode[]): GraphLayout {
  const boxes = nodes.map((node): Placed => ({ node, x: node.column * (BOX.width + GAP.x), y: 0 }));
  const parentsOf = ({ node }: Placed): Placed[] => node.parents.flatMap((place) => boxes[place] ?? []);
  const pull = (box: Placed): number => sum(parentsOf(box), ({ y }) => y) / (box.node.parents.length || 1);
  const columns = [...groupBy(boxes, ({ x }) => x)].sort(([a], [b]) => a - b).map(([, column]) => column);
  const rows = Math.max(...columns.map(({ length }) => length));
  for (const column of columns) {
    for (const [row, box] of column.toSorted((a, b) => pull(a) - pull(b)).entries()) {
      box.y = (row + (rows - column.length) / 2) * (BOX.height + GAP.y);
    }
  }

  const edges = boxes.flatMap((box) => {
    const critical = parentsOf(box).filter(({ node, x }) => node.isCritical && box.node.isCritical && x < box.x);
    const nearest = Math.max(...critical.map(({ x }) => x));
    return parentsOf(box).map((parent) => ({
      path: curve(parent, box),
      isCritical: critical.includes(parent) && parent.x === nearest,
    }));
  });
  return {
    boxes,
    edges: edges.sort((a, b) => Number(a.isCritical) - Number(b.isCritical)),
    width: columns.length * (BOX.width + GAP.x) - GAP.x,
    height: rows * (BOX.height + GAP.y) - GAP.y,
  };
}

/** An edge that skips a column bows, or it would hide behind the boxes between. */
function curve(from: Placed, to: Placed): string {
  const [x1, y1, x2, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.x, to.y + BOX.height / 2];
  const bow = x2 - x1 === GAP.x ? 0 : BOX.height;
  return `M${x1} ${y1}C${x1 + GAP.x / 2} ${y1 + bow} ${x2 - GAP.x / 2} ${y2 + bow} ${x2} ${y2}`;
}
