// A plan in the making. It fixes the order of the stays at each telescope but not their times, so that a new stay
// may push its neighbours aside as far as their own openings allow.

import { groupBy, sum } from '../../model/lists';
import type { Opening } from './openings';
import type { NightRequest } from './types';

export interface Entry {
  request: NightRequest;
  value: number;
  stays: Stay[];
  booked: Stay | undefined;
}

/** One way to serve a request. `earliest` and `latest` bound its start among its neighbours, while it is booked. */
export interface Stay {
  entry: Entry;
  lane: Lane;
  opening: Opening;
  first: number;
  last: number;
  length: number;
  earliest: number;
  latest: number;
}

/** A place in a lane's order, and the slot at which a stay could start there. */
export interface Gap {
  index: number;
  start: number;
}

/** A stretch of one telescope's time, usually a night, that no opening crosses into another. */
export class Lane {
  readonly stays: Stay[] = [];
  booked: readonly Stay[] = [];
  /** No longer stay fits anywhere. */
  room: number;

  constructor(
    readonly start: number,
    public end: number,
  ) {
    this.room = end - start;
  }

  /** Replaces what is booked. The stays must fit in this order. */
  arrange(stays: readonly Stay[]): void {
    for (const stay of this.booked) if (stay.entry.booked === stay) stay.entry.booked = undefined;
    this.booked = stays;
    let next = this.end;
    for (let index = stays.length - 1; index >= 0; index--) {
      const stay = stays[index] as Stay;
      next = stay.latest = Math.min(stay.last, next - stay.length);
    }
    let free = this.start;
    let room = 0;
    for (const stay of stays) {
      stay.entry.booked = stay;
      room = Math.max(room, stay.latest - free);
      stay.earliest = Math.max(stay.first, free);
      free = stay.earliest + stay.length;
    }
    this.room = Math.max(room, this.end - free);
  }

  /** Where the stay fits without displacing another, the earliest first. */
  gapsFor({ first, last, length }: Stay): Gap[] {
    const gaps: Gap[] = [];
    let free = this.start;
    for (let index = 0; free <= last; index++) {
      const next = this.booked[index];
      const start = Math.max(first, free);
      if (start + length <= (next ? next.latest : this.end)) gaps.push({ index, start });
      if (!next) break;
      free = next.earliest + next.length;
    }
    return gaps;
  }

  insert(stay: Stay, { index }: Gap): void {
    this.arrange(this.booked.toSpliced(index, 0, stay));
  }

  remove(stays: readonly Stay[]): void {
    this.arrange(this.booked.filter((stay) => !stays.includes(stay)));
  }
}

export interface Board {
  /** Only requests that have an opening, in the order given. */
  entries: Entry[];
  lanes: Lane[];
}

export function boardOf(requests: readonly NightRequest[], openings: readonly Opening[]): Board {
  const entries = new Map<NightRequest, Entry>();
  for (const request of requests) {
    entries.set(request, { request, value: (request.priority * request.seconds) / 60, stays: [], booked: undefined });
  }
  const lanes: Lane[] = [];
  for (const atTelescope of groupBy(openings, ({ telescope }) => telescope).values()) {
    let lane: Lane | undefined;
    for (const opening of atTelescope.sort((a, b) => a.first - b.first)) {
      const { first, last, length } = opening;
      const entry = entries.get(opening.request);
      if (!entry) continue;
      if (!lane || lane.end <= first) {
        lane = new Lane(first, last + length);
        lanes.push(lane);
      }
      lane.end = Math.max(lane.end, last + length);
      const stay = { entry, lane, opening, first, last, length, earliest: first, latest: last };
      lane.stays.push(stay);
      entry.stays.push(stay);
    }
  }
  for (const lane of lanes) lane.arrange([]);
  return { entries: [...entries.values()].filter(({ stays }) => stays.length > 0), lanes };
}

export const scoreOf = ({ entries }: Board): number => sum(entries, ({ booked, value }) => (booked ? value : 0));
