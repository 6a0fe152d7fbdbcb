// What the Recharts charts have in common.
export const colour = (name: string): string => `var(--color-${name})`;

const SERIES_COLOURS = ['bar-active', 'bar-good', 'paused', 'bar-bad', 'warn', 'bar-neutral'].map(colour);
export const seriesColour = (index: number): string => SERIES_COLOURS[index % SERIES_COLOURS.length] ?? '';

export const AXIS = { tickLine: false, axisLine: false, tick: { fill: colour('muted'), fontSize: 12 } };
export const TIP = { background: colour('surface'), borderColor: colour('line'), borderRadius: 6, fontSize: 12 };
/** The colours of the series are too pale for text. */
export const TOOLTIP = { contentStyle: TIP, itemStyle: { color: colour('ink') }, isAnimationActive: false };
