import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BAND_PADDING, barAt, layOut, packLanes } from './layout';
import { DAY, ticks, zoomed } from './window';

const bars = fc.array(
  fc
    .tuple(fc.constantFrom('a', 'b'), fc.nat(100), fc.option(fc.integer({ min: 1, max: 30 })))
    .map(([resource, createdAt, length]) => ({ resource, createdAt, endedAt: length && createdAt + length })),
  { maxLength: 80, size: 'max' },
);

test('bars take as few lanes as ever overlap, and none covers another', () => {
  fc.assert(
    fc.property(bars, (all) => {
      const lanes = packLanes(all);
      const liveAt = (at: number) => all.filter((bar) => bar.createdAt <= at && at < (bar.endedAt ?? Infinity)).length;
      expect(lanes.length).toBe(Math.max(0, ...all.map((bar) => liveAt(bar.createdAt))));
      expect(new Set(lanes.flat())).toEqual(new Set(all));
      for (const lane of lanes) {
        expect(lane.slice(1).every((bar, at) => bar.createdAt >= (lane[at]!.endedAt ?? Infinity))).toBe(true);
      }
    }),
  );
});

test('the pointer finds each bar where it is drawn', () => {
  fc.assert(
    fc.property(bars, (all) => {
      const bands = layOut(all);
      for (const { top, laneHeight, lanes } of bands) {
        for (const [row, lane] of lanes.entries()) {
          const y = top + BAND_PADDING + (row + 0.5) * laneHeight;
          for (const bar of lane) {
            expect(barAt(bands, y, { from: bar.createdAt + 0.5, to: bar.createdAt + 0.5 }, 200)).toBe(bar);
          }
        }
      }
    }),
  );
});

test('zooming keeps the moment under the pointer', () => {
  expect(zoomed({ from: 0, to: 100_000 }, 0.5, 0.2)).toEqual({ from: 10_000, to: 60_000 });
});

test('every window has a few ticks inside it', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1e12, max: 2e12 }), fc.integer({ min: 2000, max: 366 * DAY }), (from, span) => {
      const found = ticks({ from, to: from + span }, 8);
      expect(found.length).toBeGreaterThan(1);
      expect(found.length).toBeLessThanOrEqual(8);
    }),
  );
});
