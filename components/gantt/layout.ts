import { groupBy } from '@/server/model/lists';
import type { TimeWindow } from './window';

export interface Interval {
  resource: string;
  createdAt: number;
  /** Null while it lasts. */
  endedAt: number | null;
}

/** One resource's strip of the chart, in CSS pixels. */
export interface Band<Bar> {
  resource: string;
  top: number;
  height: number;
  /** Below one pixel where thousands run side by side. */
  laneHeight: number;
  /** Each in order of time, without overlaps. */
  lanes: Bar[][];
}

export const BAND_PADDING = 10;
const TALLEST_LANE = 22;
const CHART_HEIGHT = 520;
const LEAST_ROOM = 110;

/** Gives each bar the first lane that is free, in logarithmic time: `ends` is a tree of each subtree's earliest end. */
export function packLanes<Bar extends Interval>(bars: Bar[]): Bar[][] {
  const leaves = 2 ** Math.ceil(Math.log2(bars.length + 1));
  const ends = new Float64Array(2 * leaves).fill(-Infinity);
  const endOf = (node: number): number => ends[node] ?? Infinity;
  const lanes: Bar[][] = [];
  for (const bar of bars.toSorted((a, b) => a.createdAt - b.createdAt)) {
    let node = 1;
    while (node < leaves) node = endOf(2 * node) <= bar.createdAt ? 2 * node : 2 * node + 1;
    const lane = lanes[node - leaves] ?? [];
    lane.push(bar);
    lanes[node - leaves] = lane;
    ends[node] = bar.endedAt ?? Infinity;
    for (node >>= 1; node; node >>= 1) ends[node] = Math.min(endOf(2 * node), endOf(2 * node + 1));
  }
  return lanes;
}

/** The resources in `always` get a band even without a bar. */
export function layOut<Bar extends Interval>(bars: Bar[], always: Iterable<string> = []): Band<Bar>[] {
  const byResource = groupBy(bars, (bar) => bar.resource);
  const resources = [...new Set([...always, ...byResource.keys()])].sort();
  const room = Math.max(LEAST_ROOM, CHART_HEIGHT / resources.length);
  let bottom = 0;
  return resources.map((resource) => {
    const lanes = packLanes(byResource.get(resource) ?? []);
    const laneHeight = Math.min(TALLEST_LANE, room / lanes.length);
    const height = Math.ceil(Math.max(2 * TALLEST_LANE, lanes.length * laneHeight)) + 2 * BAND_PADDING;
    bottom += height;
    return { resource, top: bottom - height, height, laneHeight, lanes };
  });
}

/** The bar drawn at height `y` that touches the stretch of time under the pointer. */
export function barAt<Bar extends Interval>(
  bands: Band<Bar>[],
  y: number,
  { from, to }: TimeWindow,
  now: number,
): Bar | undefined {
  const band = bands.find(({ top, height }) => y >= top && y < top + height);
  const lane = band?.lanes[Math.floor((y - band.top - BAND_PADDING) / band.laneHeight)];
  return lane?.findLast((bar) => bar.createdAt <= to && (bar.endedAt ?? now) >= from);
}

/** Where the first bar that passes the test is drawn. */
export function rowOf<Bar>(
  bands: Band<Bar>[],
  isWanted: (bar: Bar) => boolean,
): { top: number; height: number } | undefined {
  for (const { top, laneHeight, lanes } of bands) {
    const row = lanes.findIndex((lane) => lane.some(isWanted));
    if (row >= 0) return { top: top + BAND_PADDING + row * laneHeight, height: laneHeight };
  }
  return undefined;
}
