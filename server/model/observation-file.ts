// The `observe` part of a job, as users write it in a file, the form or the API.
import type { z } from 'zod';
import { parseCoordinates, parseDec, parseRa, type Span, TWILIGHTS, type Twilight } from '../sky';
import { exactMoment, parseMoment } from './calendar';
import * as field from './fields';
import { LIMITS } from './limits';
import { DEFAULT_PRIORITY, type Exposure, FRAME_TYPES, frameCount, type Observation } from './observation';
import * as sky from './sky-fields';
import { counted, exactDuration } from './units';

const targetFields = field.fields({
  name: field.text(LIMITS.nameLength).optional(),
  ra: field.scalar(parseRa),
  dec: field.scalar(parseDec),
});

const target = field.orText(targetFields, parseCoordinates);

const exposure = field
  .fields({
    type: field.oneOf(FRAME_TYPES).default('light'),
    filter: sky.filterName.optional(),
    time: sky.seconds.optional(),
    count: field.wholeNumber(1, LIMITS.frames).default(1),
    binning: field
      .scalar((text) => text.trim().replace(/^(\d+)\s*[x×]\s*\1$/i, '$1'))
      .pipe(field.wholeNumber(1, 16) as z.ZodType<number, string>)
      .default(1),
  })
  .transform(({ time = 0, ...same }, context): Exposure => {
    const message =
      same.type === 'bias' ? time && 'must be left out for a bias' : !time && 'is required, and above zero';
    if (message) context.addIssue({ code: 'custom', path: ['time'], message });
    return { ...same, seconds: time };
  });

const moment = (edge: 'start' | 'end'): field.Field<number> =>
  field.scalar((text) => parseMoment(field.checkText(text, LIMITS.nameLength), 'UTC', edge));

const window = field.fields({ start: moment('start'), end: moment('end') }).superRefine(({ start, end }, context) => {
  const message = `the window ends at ${exactMoment(end)}, ${end < start ? 'before' : 'when'} it starts`;
  if (end <= start) context.addIssue({ code: 'custom', path: ['end'], message });
});

const illumination = field.scalar((text) => {
  const value = text.trim().endsWith('%') ? Number(text.trim().slice(0, -1)) / 100 : Number(text);
  if (!(value >= 0 && value <= 1)) throw new RangeError(`"${text}" is not a share such as 40% or 0.4`);
  return value;
});

const visits = field.wholeNumber(1, LIMITS.visits);

const observationFields = field.fields({
  target: target.optional(),
  exposures: field.listOf(exposure).optional(),
  windows: field.listOf(window).default([]),
  repeat: field
    .fields({
      every: field.duration,
      within: field.duration.optional(),
      count: visits.optional(),
      visit: visits.optional(),
    })
    .optional(),
  maxAirmass: field.decimal(1, 40).optional(),
  minMoonSeparation: sky.degrees(0, 180).optional(),
  maxMoonIllumination: illumination.optional(),
  twilight: field.oneOf(Object.keys(TWILIGHTS) as Twilight[]).default('astronomical'),
  minAperture: sky.aperture.optional(),
  minFieldOfView: sky.fieldOfView.optional(),
  priority: field.wholeNumber(1, 10).default(DEFAULT_PRIORITY),
  urgent: field.flag.default(false),
});

export type ObservationFile = z.input<typeof observationFields>;

export const observationFile: z.ZodType<Observation, ObservationFile> = observationFields.transform(
  ({ repeat, exposures = [], ...same }, context): Observation => {
    const windows = merged(same.windows);
    const span = ((windows.at(-1)?.end ?? 0) - (windows[0]?.start ?? 0)) / 1000;
    const observation: Observation = {
      ...same,
      exposures,
      windows,
      repeat: repeat && {
        everySeconds: repeat.every,
        withinSeconds: repeat.within ?? repeat.every,
        count: repeat.count ?? Math.ceil(span / repeat.every),
        visit: repeat.visit,
      },
    };
    for (const [path, message] of contradictions(observation, span)) {
      context.addIssue({ code: 'custom', path: [path], message });
    }
    return observation;
  },
);

function merged(windows: Span[]): Span[] {
  const apart: Span[] = [];
  for (const { start, end } of windows.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else apart.push({ start, end });
  }
  return apart;
}

function* contradictions(observation: Observation, span: number): Generator<[path: string, message: string]> {
  const { target, exposures, repeat } = observation;
  const types = new Set(exposures.map(({ type }) => type));
  if (!types.size) yield ['exposures', 'is required: write for example {filter: R, time: 60s, count: 3}'];
  if (frameCount(observation) > LIMITS.frames) yield ['exposures', `more than ${counted(LIMITS.frames, 'frame')}`];
  if (types.has('light') && !target) yield ['target', 'is required for light frames'];
  if (types.has('light') && types.has('flat')) {
    yield ['exposures', 'flats are not taken in the dark: give them an observation of their own'];
  }
  if (types.size && !types.has('light')) {
    const unused = (['target', 'maxAirmass', 'minMoonSeparation', 'maxMoonIllumination'] as const).filter(
      (key) => observation[key] !== undefined,
    );
    for (const key of unused) yield [key, 'is only for light frames'];
  }
  if (!repeat) return;
  const { everySeconds, withinSeconds, count, visit = 1 } = repeat;
  if (!count) yield ['repeat', 'needs a count, or a window to fill'];
  else if (count > LIMITS.visits) yield ['repeat', `more than ${counted(LIMITS.visits, 'visit')}`];
  else if (span && (count - 1) * everySeconds >= span)
    yield ['repeat', `visit ${count} would come after the last window`];
  else if (visit > count) yield ['repeat', `there is no visit ${visit} among ${count}`];
  if (withinSeconds > everySeconds) yield ['repeat', '"within" is longer than "every", so the visits would overlap'];
}

/** Never in exponent form, which no field reads. */
const plain = (value: number): string =>
  value.toLocaleString('en', { useGrouping: false, maximumSignificantDigits: 21 });

/** The shortest file that gives this observation back. */
export function toObservationFile(observation: Observation): ObservationFile {
  const { target, exposures, windows, repeat, twilight, minAperture, minFieldOfView, priority, urgent } = observation;
  const unless = <Value>(usual: Value, value: Value): Value | undefined => (value === usual ? undefined : value);
  const file: ObservationFile = {
    target,
    exposures: exposures.map(({ type, filter, seconds, count, binning }) => ({
      type: unless('light', type),
      filter,
      time: seconds ? `${plain(seconds)}s` : undefined,
      count: unless(1, count),
      binning: unless(1, binning),
    })),
    windows: windows.length
      ? windows.map(({ start, end }) => ({ start: exactMoment(start), end: exactMoment(end) }))
      : undefined,
    repeat: repeat && {
      every: exactDuration(repeat.everySeconds),
      within: unless(exactDuration(repeat.everySeconds), exactDuration(repeat.withinSeconds)),
      count: repeat.count,
      visit: repeat.visit,
    },
    maxAirmass: observation.maxAirmass,
    minMoonSeparation: observation.minMoonSeparation,
    maxMoonIllumination: observation.maxMoonIllumination,
    twilight: unless('astronomical', twilight),
    minAperture: minAperture && `${plain(minAperture)}m`,
    minFieldOfView: minFieldOfView && `${plain(minFieldOfView)}deg`,
    priority: unless(DEFAULT_PRIORITY, priority),
    urgent: urgent || undefined,
  };
  // Drops the keys that have no value.
  return JSON.parse(JSON.stringify(file));
}
