// What each element of a request means to us, in versions 2 and 3 alike. One that is not listed is refused by name.

import { exactMoment } from '../../model/calendar';
import type { FrameType } from '../../model/observation';
import type { ObservationFile } from '../../model/observation-file';
import { NOT_HONOURED, placeNote, projectNote } from '../requests/jobs';
import { DEGREES, decOf, durationOf, METRES, measure, numberOf, raOf, SECONDS } from './values';
import { childOf, descendantsOf, type Element, textOf } from './xml';

type Limit = 'maxAirmass' | 'maxMoonIllumination' | 'minMoonSeparation' | 'minAperture' | 'minFieldOfView';

/** An observation in the making. */
export interface Draft {
  target: { name?: string; ra?: number; dec?: number };
  setup: { type?: FrameType; filter?: string; binning?: number };
  exposures: { seconds: number; count?: string }[];
  windows: { start: string; end: string }[];
  limits: Partial<Record<Limit, number>>;
  rest: Pick<ObservationFile, 'repeat' | 'priority' | 'urgent'>;
}

export interface Context {
  draft: Draft;
  now: number;
  note(text: string): void;
  /** Reads the element's children, but for those named. */
  enter(...but: string[]): void;
}

/** Throws an Error that says why the element is refused. */
type Meaning = (element: Element, context: Context) => void;

function refuseIf(condition: unknown, what: string): void {
  if (condition) throw new Error(`${what} ${NOT_HONOURED}`);
}

/** Where a limit is given twice, the stricter holds. */
function tighten({ limits }: Draft, limit: Limit, value: number): void {
  limits[limit] = (limit.startsWith('max') ? Math.min : Math.max)(limits[limit] ?? value, value);
}

/** RTML counts from 1, the highest, to 10, and keeps 0 for targets of opportunity. */
function setPriority({ rest }: Draft, text: string): void {
  const rank = numberOf(text);
  if (!Number.isInteger(rank) || rank < 0) throw new Error(`the priority ${text} is not a whole number from 0 up`);
  rest.priority = Math.max(1, Math.min(10, 11 - rank));
  if (rank === 0) rest.urgent = true;
}

const described: Meaning = () => {};
const container: Meaning = (_, { enter }) => enter();
const unlessZero: Meaning = ({ text }) => refuseIf(numberOf(text) !== 0, 'a value other than 0');

const processing: Meaning = (element, { note }) => {
  const asked = descendantsOf(element).some(
    ({ attributes }) => (attributes.correct ?? attributes.correction) !== 'false',
  );
  if (asked) note(`${element.name} is left out: frames come back raw, and a job under "reduce" can work on them`);
};

const place: Meaning = (element, { note, enter }) => {
  const name = element.attributes.name ?? textOf(element, 'Name');
  if (name || element.name === 'Location') note(placeNote(`the ${element.name.toLowerCase()} ${name ?? ''}`.trim()));
  if (element.name === 'Telescope') enter();
};

const aperture: Meaning = ({ text, attributes }, { draft }) =>
  tighten(draft, 'minAperture', measure(text, attributes.units, METRES));

const atLeast =
  (limit: Limit, units: typeof METRES): Meaning =>
  ({ attributes: { minimum, maximum, units: unit } }, { draft }) => {
    refuseIf(maximum, 'a maximum');
    if (minimum && numberOf(minimum) > 0) tighten(draft, limit, measure(minimum, unit, units));
  };

const OPEN_END = '2100-01-01T00:00:00Z';

const window: Meaning = (element, { draft, now, enter }) => {
  refuseIf(element.attributes.type === 'exclude', 'a time to be excluded');
  const names = element.name === 'TimeConstraint' ? ['StartDateTime', 'EndDateTime'] : ['DateTimeStart', 'DateTimeEnd'];
  const [start, end] = names.map((name) => {
    const { attributes = {}, text }: Partial<Element> = childOf(element, name) ?? {};
    refuseIf(!/^UTC?$/i.test(attributes.system ?? 'UT'), `${attributes.system} time`);
    return attributes.value ?? text;
  });
  if (start || end) draft.windows.push({ start: start || exactMoment(now), end: end || OPEN_END });
  enter(...names);
};

const CALIBRATIONS = new Map<string | undefined, FrameType>([
  ['bias', 'bias'],
  ['dark-current', 'dark'],
  ['flatfield', 'flat'],
]);

const DESCRIPTIONS =
  `Description Comment Name Contact History RespondTo IntelligentAgent Score Scores Scoring CompletionTime
  Cost Telemetry ImageData Url Uri FinderChart Classification Flux TargetBrightness TargetShape Parallax Velocity
  RadialVelocity Epoch Error FocalLength FocalRatio PlateScale Center FWHM PeakEfficiency`.split(/\s+/);

const MEANINGS: Record<string, Meaning> = {
  ...Object.fromEntries(DESCRIPTIONS.map((name) => [name, described])),
  Observation: container,
  Camera: container,
  Setup: container,
  Detector: container,
  FilterWheel: (element, { enter }) => {
    refuseIf(element.children.length > 1, 'a choice of filters');
    enter();
  },
  Calibration: processing,
  Reduction: processing,
  Pipeline: processing,
  Telescope: place,
  Location: place,
  Aperture: aperture,
  EffectiveAperture: aperture,
  ApertureConstraint: atLeast('minAperture', METRES),
  FieldOfViewConstraint: atLeast('minFieldOfView', DEGREES),
  TimeConstraint: window,
  DateTimeConstraint: window,
  Offset: unlessZero,
  ProperMotion: unlessZero,
  Project: (element, { note }) => {
    const project = element.attributes.ProjectID ?? textOf(element, 'Title') ?? element.text;
    if (project) note(projectNote(`"${project}"`));
  },
  Schedule: ({ attributes: { priority, type } }, { draft, enter }) => {
    refuseIf(type === 'triggered', 'waiting for a trigger');
    if (priority) setPriority(draft, priority);
    enter();
  },
  Priority: ({ text }, { draft }) => setPriority(draft, text),
  Target: (element, { draft, enter }) => {
    draft.target = { name: element.attributes.name ?? textOf(element, 'TargetName') };
    if (element.attributes.type === 'toop') draft.rest.urgent = true;
    enter('TargetName');
  },
  Coordinates: ({ attributes: { type = 'equatorial' } }, { enter }) => {
    refuseIf(type.toLowerCase() !== 'equatorial', `the type ${type}`);
    enter();
  },
  RightAscension: (element, { draft, enter }) => {
    enter('Hours', 'Minutes', 'Seconds', 'Value');
    draft.target.ra = raOf(element);
  },
  Declination: (element, { draft, enter }) => {
    enter('Degrees', 'Arcminutes', 'Arcseconds', 'Value');
    draft.target.dec = decOf(element);
  },
  Equinox: ({ text }) => refuseIf(!/^(J ?)?2000(\.0*)?$/i.test(text), `${text}, not being J2000,`),
  System: ({ text }) => refuseIf(!/^(ICRS|FK5)$/i.test(text), `${text}, being neither ICRS nor FK5,`),
  // Version 3 spells it with an i.
  TrackRate: ({ attributes: { type = 'sidereal' } }, { enter }) => {
    refuseIf(!/^sider[ei]al$/i.test(type), `${type} tracking`);
    enter();
  },
  Device: ({ attributes: { type = 'camera' } }, { enter }) => {
    if (!/^(camera|filter|filterwheel)$/i.test(type))
      throw new Error(`the type ${type} ${NOT_HONOURED}: only cameras are driven`);
    enter();
  },
  SpectralRegion: described,
  Filter: (element, { draft, enter }) => {
    const { name, type } = element.attributes;
    const inner = childOf(element, 'FilterType');
    const filter = name ?? type ?? (inner?.text || inner?.attributes.type || element.text);
    refuseIf(draft.setup.filter && draft.setup.filter !== filter, 'a second filter for the same Exposure');
    draft.setup.filter = filter && filter !== 'none' ? filter : undefined;
    enter('FilterType');
  },
  Binning: (element, { draft }) => {
    const { columns = textOf(element, 'X') ?? '1', rows = textOf(element, 'Y') ?? '1' } = element.attributes;
    refuseIf(numberOf(columns) !== numberOf(rows), `${columns} by ${rows}, not being square,`);
    draft.setup.binning = numberOf(columns);
  },
  CalibrationObservation: ({ attributes: { type } }, { draft }) => {
    refuseIf(!CALIBRATIONS.has(type), `the type ${type}`);
    draft.setup.type = CALIBRATIONS.get(type);
  },
  Exposure: (element, { draft, enter }) => {
    const { type, count, number } = element.attributes;
    refuseIf(type?.toLowerCase() === 'snr', 'a signal-to-noise ratio in place of a time');
    for (const { text, attributes } of element.text
      ? [element]
      : element.children.filter(({ name }) => name === 'Value')) {
      draft.exposures.push({
        seconds: measure(text, attributes.units, SECONDS),
        count: count ?? number ?? textOf(element, 'Count'),
      });
    }
    enter('Value', 'Count');
  },
  // Agents write 0 where they mean none.
  ExposureFactor: ({ text }) => refuseIf(![0, 1].includes(numberOf(text)), 'a change of the exposure time'),
  AirmassConstraint: ({ attributes: { minimum = '1', maximum } }, { draft, enter }) => {
    refuseIf(numberOf(minimum) > 1, 'a minimum');
    if (maximum) tighten(draft, 'maxAirmass', numberOf(maximum));
    enter();
  },
  MoonConstraint: ({ attributes: { maxPhase, distance, units, width } }, { draft, enter }) => {
    refuseIf(width, 'a width');
    if (maxPhase) tighten(draft, 'maxMoonIllumination', numberOf(maxPhase));
    if (distance) tighten(draft, 'minMoonSeparation', measure(distance, units, DEGREES));
    enter();
  },
  Distance: ({ text, attributes }, { draft }) =>
    tighten(draft, 'minMoonSeparation', measure(text, attributes.units, DEGREES)),
  MaximumPhase: ({ text }, { draft }) => tighten(draft, 'maxMoonIllumination', numberOf(text)),
  MinimumPhase: unlessZero,
  SkyConstraint: (element) =>
    refuseIf(
      (element.attributes.sky ?? textOf(element, 'Brightness')) !== 'bright' || element.attributes.value,
      "a limit on the sky's brightness",
    ),
  SeriesConstraint: (element, { draft }) => {
    refuseIf(draft.rest.repeat, 'a second series');
    const count = textOf(element, 'Count') ?? '1';
    if (numberOf(count) === 1) return;
    const every = durationOf(textOf(element, 'Interval'));
    const tolerance = textOf(element, 'Tolerance');
    const within = tolerance ? Math.min(every, 2 * durationOf(tolerance)) : every;
    draft.rest.repeat = { every: `${every}s`, within: `${within}s`, count };
  },
};

export function interpret(element: Element, context: Context): void {
  const meaning = Object.hasOwn(MEANINGS, element.name) ? MEANINGS[element.name] : undefined;
  if (!meaning) throw new Error(NOT_HONOURED);
  meaning(element, context);
}
