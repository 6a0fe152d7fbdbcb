import { useTheme } from 'next-themes';
import {
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { counted, formatDuration } from '@/server/model/units';
import { formatMoment } from '../ui/time';
import { barAt, layOut, rowOf } from './layout';
import { ALL_SHADES, type Bar, isSameBar, Painter, PLAN_SHADES } from './paint';
import { panned, type TimeWindow, tickLabel, ticks, zoomed } from './window';

export interface Backdrop {
  start: number;
  end: number;
  colour: string;
}

interface ChartProps {
  bars: Bar[];
  view: TimeWindow;
  now: number;
  onView(view: TimeWindow): void;
  onOpen?(bar: Bar): void;
  /** A bar to draw a ring around, and who is told when the pointer is on one. */
  marked?: Bar;
  onMark?(bar: Bar | undefined): void;
  /** Moments to point out. */
  markers?: { at: number; label: string; title: string }[];
  /** What the bars are, if not attempts or planned tasks. */
  noun?: string;
  /** Stretches to colour behind a resource's bars, the later over the earlier. */
  backdrops?: Map<string, Backdrop[]>;
}

const KEYS: Record<string, (view: TimeWindow) => TimeWindow> = {
  ArrowLeft: (view) => panned(view, -0.15),
  ArrowRight: (view) => panned(view, 0.15),
  '+': (view) => zoomed(view, 0.7),
  '=': (view) => zoomed(view, 0.7),
  '-': (view) => zoomed(view, 1 / 0.7),
};

/** In pixels: how far from a bar still counts as on it, and how far a click may slip before it is a drag. */
const SLACK = 3;

const isPlanned = (bar: Bar | undefined): boolean => bar !== undefined && bar.shade in PLAN_SHADES;

export function GanttChart({
  bars,
  view,
  now,
  onView,
  onOpen,
  marked,
  onMark,
  markers = [],
  noun,
  backdrops,
}: ChartProps): ReactNode {
  const bands = useMemo(() => layOut(bars, backdrops?.keys()), [bars, backdrops]);
  const height = Math.max(
    backdrops?.size ? 0 : 120,
    bands.reduce((sum, band) => sum + band.height, 0),
  );
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ x: number; view: TimeWindow; moved: boolean }>(undefined);
  const [width, setWidth] = useState(0);
  const [painter, setPainter] = useState<Painter>();
  const [hover, setHover] = useState<{ bar: Bar; x: number; y: number }>();
  const { resolvedTheme } = useTheme();
  const markedRow = useMemo(() => marked && rowOf(bands, (bar) => isSameBar(bar, marked)), [bands, marked]);
  const hasPlan = useMemo(() => bars.some(isPlanned), [bars]);
  const span = view.to - view.from;
  const leftOf = (at: number): string => `${(100 * (at - view.from)) / span}%`;

  const onWheel = useEffectEvent((event: WheelEvent) => {
    const zooms = event.ctrlKey || event.metaKey;
    if (!zooms && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    const factor = Math.exp(Math.max(-40, Math.min(40, event.deltaY)) / 120);
    onView(zooms ? zoomed(view, factor, event.offsetX / width) : panned(view, event.deltaX / width));
  });

  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    // React's own wheel listeners are passive, and could not keep the page from zooming.
    const listener = (event: WheelEvent): void => onWheel(event);
    element.addEventListener('wheel', listener, { passive: false });
    return () => {
      observer.disconnect();
      element.removeEventListener('wheel', listener);
    };
  }, []);

  useEffect(() => {
    const context = canvas.current?.getContext('2d', { willReadFrequently: true });
    // The theme's class reaches the page only after its children's effects.
    const frame = requestAnimationFrame(() =>
      setPainter(context && width && resolvedTheme ? new Painter(context, bands) : undefined),
    );
    return () => cancelAnimationFrame(frame);
  }, [bands, width, resolvedTheme]);

  useLayoutEffect(() => painter?.paint(view, now), [painter, view, now]);

  function barUnder({ nativeEvent: { offsetX, offsetY } }: PointerEvent): Bar | undefined {
    const timeAt = (x: number): number => view.from + (span * x) / width;
    const within = (slack: number): Bar | undefined =>
      barAt(bands, offsetY, { from: timeAt(offsetX - slack), to: timeAt(offsetX + slack) }, now);
    return within(0) ?? within(SLACK);
  }

  function onPointerMove(event: PointerEvent): void {
    const held = drag.current;
    if (held) held.moved ||= Math.abs(held.x - event.clientX) > SLACK;
    if (held?.moved) onView(panned(held.view, (held.x - event.clientX) / width));
    const bar = held ? undefined : barUnder(event);
    setHover(bar && { bar, x: event.nativeEvent.offsetX, y: event.nativeEvent.offsetY });
    onMark?.(bar);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const move = KEYS[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    onView(move(view));
  }

  const marks = ticks(view, Math.max(3, Math.floor(width / 80)));
  return (
    <div className="flex">
      <div className="w-24 shrink-0 border-r pt-7 sm:w-36">
        {bands.map(({ resource, height, lanes }) => (
          <div key={resource} style={{ height }} className="border-t py-2.5 pr-2 pl-4">
            <p className="truncate font-medium" title={resource}>
              {resource}
            </p>
            <p className="truncate text-xs text-muted">
              {counted(
                lanes.reduce((sum, lane) => sum + lane.length, 0),
                noun ?? (isPlanned(lanes[0]?.[0]) ? 'task' : 'attempt'),
              )}
            </p>
          </div>
        ))}
      </div>
      <div className="relative min-w-0 flex-1 pt-7">
        <div className="absolute inset-0 overflow-hidden text-xs text-muted" aria-hidden="true">
          {marks.map((at) => (
            <div
              key={at}
              style={{ left: leftOf(at) }}
              className="absolute inset-y-0 border-l pt-1.5 pl-1.5 whitespace-nowrap tabular-nums"
            >
              {tickLabel(at)}
            </div>
          ))}
          {bands.map(({ resource, top, height }) =>
            backdrops?.get(resource)?.map(({ start, end, colour }) => (
              <div
                key={`${colour} ${start}`}
                style={{
                  top,
                  height,
                  left: leftOf(start),
                  width: leftOf(view.from + end - start),
                  background: colour,
                }}
                className="absolute mt-7"
              />
            )),
          )}
          {bands.map(({ resource, top }) => (
            <div key={resource} style={{ top }} className="absolute inset-x-0 mt-7 border-t" />
          ))}
          <div
            style={{ left: leftOf(now) }}
            className="absolute top-7 right-0 bottom-0 border-l border-accent bg-ink/3"
          />
        </div>
        <canvas
          ref={canvas}
          width={Math.round(width * devicePixelRatio)}
          height={Math.round(height * devicePixelRatio)}
          style={{ height, cursor: hover && onOpen ? 'pointer' : 'grab' }}
          className="relative block w-full touch-pan-y -outline-offset-2"
          tabIndex={0}
          role="img"
          aria-label={`${counted(bars.length, noun ?? (hasPlan ? 'bar' : 'attempt'))} from ${formatMoment(view.from)} to ${formatMoment(view.to)}. Arrow keys pan; plus and minus zoom.`}
          onKeyDown={onKeyDown}
          onPointerMove={onPointerMove}
          onPointerLeave={() => {
            setHover(undefined);
            onMark?.(undefined);
          }}
          onPointerDown={(event) => {
            if (event.button) return;
            event.currentTarget.setPointerCapture(event.pointerId);
            drag.current = { x: event.clientX, view, moved: false };
          }}
          onPointerUp={(event) => {
            const bar = drag.current?.moved === false && barUnder(event);
            if (bar) onOpen?.(bar);
          }}
          onLostPointerCapture={() => {
            drag.current = undefined;
          }}
        />
        {marked && markedRow && (
          <div className="pointer-events-none absolute inset-0 top-7 overflow-hidden">
            <div
              style={{
                ...markedRow,
                left: leftOf(marked.createdAt),
                width: leftOf(view.from + (marked.endedAt ?? now) - marked.createdAt),
              }}
              className="absolute min-h-0.5 min-w-0.5 rounded-xs outline-2 outline-ink"
            />
          </div>
        )}
        {markers
          .filter(({ at }) => at > view.from && at < view.to)
          .map(({ at, label, title }) => (
            <div
              key={label}
              style={{ left: leftOf(at) }}
              className="pointer-events-none absolute top-7 bottom-0 w-0 border-l border-dashed border-ink"
            >
              <span
                title={title}
                className="pointer-events-auto absolute -translate-1/2 rounded bg-ink px-1 text-xs whitespace-nowrap text-surface"
              >
                {label}
              </span>
            </div>
          ))}
        {hover && <BarTip {...hover} now={now} flipped={hover.x > width / 2} />}
      </div>
    </div>
  );
}

function BarTip({
  bar,
  x,
  y,
  now,
  flipped,
}: {
  bar: Bar;
  x: number;
  y: number;
  now: number;
  flipped: boolean;
}): ReactNode {
  const end = bar.endedAt ?? now;
  const start = bar.startedAt ?? end;
  const [waited, ran] = [start - bar.createdAt, end - start].map((span) => formatDuration(span / 1000));
  return (
    <div
      role="tooltip"
      style={{ left: x, top: y + 44, translate: flipped ? 'calc(-100% - 8px)' : '8px' }}
      className="pointer-events-none absolute z-10 w-max max-w-72 rounded-md border bg-surface px-3 py-2 text-xs shadow-lg"
    >
      <p className="text-sm font-semibold wrap-anywhere">{bar.label}</p>
      <p>
        {ALL_SHADES[bar.shade]} · {bar.resource}
      </p>
      <p className="text-muted">
        {bar.detail ??
          (isPlanned(bar)
            ? `From ${formatMoment(bar.createdAt)}, for ${ran}`
            : `Sent ${formatMoment(bar.createdAt)}, waited ${waited}${bar.startedAt === null ? '' : `, ran ${ran}`}`)}
      </p>
    </div>
  );
}
