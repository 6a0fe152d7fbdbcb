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
  /** Takes the place of the times in its tooltip. */
  detail?: string;
}

/** Also across reloads, which make every bar anew. */
export const isSameBar = (a: Bar, b: Bar | undefined): boolean => a.createdAt === b?.createdAt && a.job === b.job;

type Label = [bar: Bar, left: number, middle: number, room: number];

/** A lane's bars side by side in memory, since fetching each from its own object is most of a frame's time. */
interface Lane {
  bars: Bar[];
  /** For each bar when it was sent, started and ended, with Infinity for what has not happened, and its colour. */
  numbers: Float64Array;
  /** In the canvas's pixels. */
  top: number;
  thickness: number;
  isSpaced: boolean;
  hasLabels: boolean;
}
const NUMBERS_PER_BAR = 4;

/**
 * Writes the pixels itself, so that 50,000 bars cost no call to the canvas each. It serves one layout, size and theme:
 * reading the style, or taking new memory, at each frame would cost as much as the bars do.
 */
export class Painter {
  private readonly image: ImageData;
  private readonly colours: Record<Shade, number>;
  private readonly scale: number;
  private readonly lanes: Lane[];

  constructor(
    private readonly context: CanvasRenderingContext2D,
    bands: Band<Bar>[],
  ) {
    const { canvas } = context;
    const style = getComputedStyle(canvas);
    // Not by the width, which the page may have changed since the canvas was sized.
    this.scale = canvas.height / canvas.clientHeight;
    this.image = context.createImageData(canvas.width, canvas.height);
    this.colours = pixelValues(context, style);
    this.lanes = bands.flatMap((band) => this.lanesOf(band));
    context.font = `500 ${11 * this.scale}px ${style.fontFamily}`;
    context.fillStyle = style.getPropertyValue('--color-night');
    context.textBaseline = 'middle';
  }

  paint(view: TimeWindow, now: number): void {
    const { context, image, scale } = this;
    const pixels = new Int32Array(image.data.buffer).fill(0);
    const labels: Label[] = [];
    for (const lane of this.lanes) this.paintLane(pixels, lane, view, now, labels);
    context.putImageData(image, 0, 0);
    for (const [{ label, job }, left, middle, room] of labels) {
      const text = [label, job].find((candidate) => context.measureText(candidate).width + 8 * scale <= room);
      if (text) context.fillText(text, left + 5 * scale, middle + scale / 2);
    }
  }

  private lanesOf({ lanes, top, laneHeight }: Band<Bar>): Lane[] {
    const gap = laneHeight >= 4 ? Math.min(3, laneHeight / 5) : 0;
    return lanes.map((bars, row) => {
      const numbers = new Float64Array(NUMBERS_PER_BAR * bars.length);
      bars.forEach(({ createdAt, startedAt, endedAt, shade }, index) => {
        const at = NUMBERS_PER_BAR * index;
        numbers[at] = createdAt;
        numbers[at + 1] = startedAt ?? Infinity;
        numbers[at + 2] = endedAt ?? Infinity;
        numbers[at + 3] = this.colours[shade];
      });
      return {
        bars,
        numbers,
        top: Math.round((top + BAND_PADDING + row * laneHeight + gap / 2) * this.scale),
        thickness: Math.max(1, Math.round((laneHeight - gap) * this.scale)),
        isSpaced: gap > 0,
        hasLabels: laneHeight >= 16,
      };
    });
  }

  private paintLane(pixels: Int32Array, lane: Lane, { from, to }: TimeWindow, now: number, labels: Label[]): void {
    const { numbers, top, thickness, isSpaced, hasLabels } = lane;
    const { scale, colours, image } = this;
    const { width } = image;
    const perMillisecond = width / (to - from);
    // However short a bar or its run was, it stays in sight.
    const least = Math.ceil((isSpaced ? 2 : 1) * scale);
    // One row of pixels is drawn, and copied to the lane's others.
    const line = pixels.subarray(top * width, (top + 1) * width);
    for (let at = 0; at < numbers.length; at += NUMBERS_PER_BAR) {
      const sent = numbers[at] as number;
      const end = numbers[at + 2] === Infinity ? now : (numbers[at + 2] as number);
      if (sent > to) break;
      if (end < from) continue;
      const left = column((sent - from) * perMillisecond);
      const right = Math.max(left + least, column((end - from) * perMillisecond) - (isSpaced ? 1 : 0));
      const start = Math.max(
        left,
        Math.min(column(((numbers[at + 1] as number) - from) * perMillisecond), right - least),
      );
      fill(line, left, start, colours.waiting);
      fill(line, start, right, (numbers[at + 3] as number) | 0);
      if (!hasLabels) continue;
      const room = Math.min(width, right) - Math.max(0, start);
      if (room > 16 * scale)
        labels.push([lane.bars[at / NUMBERS_PER_BAR] as Bar, Math.max(0, start), top + thickness / 2, room]);
    }
    for (let y = top + 1; y < top + thickness; y++) pixels.set(line, y * width);
  }
}

const FAR = 2 ** 20;

/** Rounds to a 32-bit integer, on which the loops above run several times as fast. */
function column(x: number): number {
  return x < -FAR ? -FAR : x > FAR ? FAR : ((x + FAR + 0.5) | 0) - FAR;
}

function fill(line: Int32Array, left: number, right: number, colour: number): void {
  const end = Math.min(right, line.length);
  for (let x = Math.max(0, left); x < end; x++) line[x] = colour;
}

/** The theme's colours as the canvas stores them. */
function pixelValues(context: CanvasRenderingContext2D, style: CSSStyleDeclaration): Record<Shade, number> {
  const entries = Object.keys(ALL_SHADES).map((shade) => {
    context.fillStyle = style.getPropertyValue(`--color-bar-${shade}`);
    context.fillRect(0, 0, 1, 1);
    return [shade, new Int32Array(context.getImageData(0, 0, 1, 1).data.buffer)[0]];
  });
  return Object.fromEntries(entries);
}
