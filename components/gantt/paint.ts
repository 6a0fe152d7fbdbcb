import { BAND_PADDING, type Band, type Interval } from './layout';
import type { TimeWindow } from './window';

/** The parts of a bar, by the name of their colour. */
export const SHADES = {
  waiting: 'Waiting at the resource',
  active: 'Running',
  good: 'Succeeded',
  bad: 'Failed',
  neutral: 'Cancelled or moved',
} as const;
export const PLAN_SHADES = { planned: 'Planned', critical: 'Planned on the critical path' } as const;
export const ALL_SHADES: typeof SHADES & typeof PLAN_SHADES = { ...PLAN_SHADES, ...SHADES };
export type Shade = keyof typeof ALL_SHADES;

export interface Bar extends Interval {
  job: string;
  label: string;
  startedAt: number | null;
  /** Of the part after the wait. */
  shade: Shade;
}

/** Also across reloads, which make every bar anew. */
export const isSameBar = (a: Bar, b: Bar | undefined): boolean => a.createdAt === b?.createdAt && a.job === b.job;

export interface Scene {
  bands: Band<Bar>[];
  view: TimeWindow;
  now: number;
}

/** Writes the pixels itself, so that 50,000 bars cost no call to the canvas each. */
export function paint(canvas: HTMLCanvasElement, { bands, view, now }: Scene): void {
  const context = canvas.getContext('2d', { willReadFrequently: true });
  const { width, height } = canvas;
  if (!context || !width || !height) return;
  const scale = width / canvas.clientWidth;
  const colours = pixelValues(context);
  const image = context.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const perMillisecond = width / (view.to - view.from);
  const xOf = (at: number): number => Math.round((at - view.from) * perMillisecond);
  const labels: [bar: Bar, left: number, middle: number, room: number][] = [];

  for (const band of bands) {
    const gap = band.laneHeight >= 4 ? Math.min(3, band.laneHeight / 5) : 0;
    const thickness = Math.max(1, Math.round((band.laneHeight - gap) * scale));
    // However short a bar or its run was, it stays in sight.
    const least = Math.ceil((gap ? 2 : 1) * scale);
    for (const [row, lane] of band.lanes.entries()) {
      const top = Math.round((band.top + BAND_PADDING + row * band.laneHeight + gap / 2) * scale);
      // One row of pixels is drawn, and copied to the lane's others.
      const line = pixels.subarray(top * width, (top + 1) * width);
      for (const bar of lane) {
        const end = bar.endedAt ?? now;
        if (end < view.from || bar.createdAt > view.to) continue;
        const left = xOf(bar.createdAt);
        const right = Math.max(left + least, xOf(end) - (gap ? 1 : 0));
        const start = Math.max(left, Math.min(xOf(bar.startedAt ?? end), right - least));
        fill(line, left, start, colours.waiting);
        fill(line, start, right, colours[bar.shade]);
        const room = Math.min(width, right) - Math.max(0, start);
        if (band.laneHeight >= 16 && room > 16 * scale)
          labels.push([bar, Math.max(0, start), top + thickness / 2, room]);
      }
      for (let y = top + 1; y < top + thickness; y++) pixels.set(line, y * width);
    }
  }
  context.putImageData(image, 0, 0);

  const style = getComputedStyle(canvas);
  context.font = `500 ${11 * scale}px ${style.fontFamily}`;
  context.fillStyle = style.getPropertyValue('--color-night');
  context.textBaseline = 'middle';
  for (const [{ label, job }, left, middle, room] of labels) {
    const text = [label, job].find((candidate) => context.measureText(candidate).width + 8 * scale <= room);
    if (text) context.fillText(text, left + 5 * scale, middle + scale / 2);
  }
}

function fill(line: Uint32Array, left: number, right: number, colour: number): void {
  for (let x = Math.max(0, left); x < right && x < line.length; x++) line[x] = colour;
}

/** The theme's colours as the canvas stores them. */
function pixelValues(context: CanvasRenderingContext2D): Record<Shade, number> {
  const style = getComputedStyle(context.canvas);
  const entries = Object.keys(ALL_SHADES).map((shade) => {
    context.fillStyle = style.getPropertyValue(`--color-bar-${shade}`);
    context.fillRect(0, 0, 1, 1);
    return [shade, new Uint32Array(context.getImageData(0, 0, 1, 1).data.buffer)[0]];
  });
  return Object.fromEntries(entries);
}
