// RTML 3.1a. A key that begins with @ is an attribute, and one without a value is left out.

import { XMLBuilder } from 'fast-xml-parser';
import { exactMoment } from '../../model/calendar';
import { type Exposure, type Observation, type SkyTarget, windowsOf } from '../../model/observation';
import { formatDec, formatRa } from '../../sky';
import type { Envelope } from '../requests/types';

export interface RtmlEnvelope extends Envelope {
  /** Without "rtml://". */
  uid: string;
  /** As the observatory knows the sender. */
  user?: string;
}

type Xml = Record<string, unknown>;

const CALIBRATIONS = { light: undefined, bias: 'bias', dark: 'dark-current', flat: 'flatfield' };
/** The schema's own names for common filters. Every filter also goes by the name that the user gave. */
const FILTER_TYPES = new Map([
  ...'U B V R I J H K clear red green blue Halpha Hbeta'.split(' ').map((name) => [name, name] as const),
  ...[...'ugriz'].map((name) => [name, `Sloan_${name}`] as const),
]);

const builder = new XMLBuilder({
  attributeNamePrefix: '@',
  ignoreAttributes: false,
  format: true,
  suppressEmptyNode: true,
  suppressBooleanAttributes: false,
});

const withUnits = (value: number | undefined, units: string): Xml | undefined =>
  value === undefined ? undefined : { '@units': units, '#text': value };

function documentOf(mode: string, uid: string, time: number, description: string | undefined, content: Xml): string {
  const text: string = builder.build({
    '?xml': { '@version': '1.0', '@encoding': 'UTF-8' },
    RTML: {
      '@xmlns': 'http://www.rtml.org/v3.1a',
      '@version': '3.1a',
      '@mode': mode,
      '@uid': `rtml://${uid}`,
      History: {
        Entry: { '@timeStamp': exactMoment(time), Agent: { '@name': 'gridbroker' }, Description: description },
      },
      ...content,
    },
  });
  // XML has no way to write these.
  return text.replace(/(?!\n)[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ');
}

function targetOf({ name, ra, dec }: SkyTarget): Xml {
  const [Hours, Minutes, Seconds] = formatRa(ra).split(':');
  const [Degrees, Arcminutes, Arcseconds] = formatDec(dec).split(':');
  return {
    '@name': name,
    Coordinates: {
      RightAscension: { Hours, Minutes, Seconds },
      Declination: { Degrees, Arcminutes, Arcseconds },
      Equinox: 2000,
    },
  };
}

function exposureOf({ type, filter, seconds, count, binning }: Exposure): Xml {
  return {
    CalibrationObservation: CALIBRATIONS[type] && { '@type': CALIBRATIONS[type] },
    Device: {
      '@type': 'camera',
      Setup: {
        Filter: filter && { '@name': filter, '@type': FILTER_TYPES.get(filter) ?? 'other' },
        Detector: { Binning: { X: withUnits(binning, 'pixels'), Y: withUnits(binning, 'pixels') } },
      },
    },
    Exposure: { '@count': count, Value: withUnits(seconds, 'seconds') },
  };
}

function scheduleOf(observation: Observation, { time, note }: Envelope): Xml {
  const { target, exposures, repeat, maxAirmass, minMoonSeparation, maxMoonIllumination, minAperture } = observation;
  if (observation.minFieldOfView) note?.('minFieldOfView is left out: RTML 3.1a allows it only in metres');
  if (observation.twilight !== 'astronomical')
    note?.("twilight is left out: RTML cannot say it, so the observatory's own applies");
  const windows = repeat?.visit ? windowsOf(observation, repeat.visit, time) : observation.windows;
  const parts = exposures.map(exposureOf);
  const moon = { Distance: withUnits(minMoonSeparation, 'degrees'), MaximumPhase: maxMoonIllumination };
  return {
    Target: target && targetOf(target),
    Priority: observation.urgent ? 0 : 11 - observation.priority,
    DateTimeConstraint: windows.map(({ start, end }) => ({
      '@type': 'include',
      DateTimeStart: { '@system': 'UT', '@value': exactMoment(start) },
      DateTimeEnd: { '@system': 'UT', '@value': exactMoment(end) },
    })),
    SeriesConstraint:
      repeat && !repeat.visit
        ? { Count: repeat.count, Interval: `PT${repeat.everySeconds}S`, Tolerance: `PT${repeat.withinSeconds / 2}S` }
        : undefined,
    AirmassConstraint: maxAirmass && { '@maximum': maxAirmass },
    MoonConstraint: (minMoonSeparation ?? maxMoonIllumination) === undefined ? undefined : moon,
    ApertureConstraint: minAperture && { '@minimum': minAperture, '@units': 'meters' },
    ...(parts.length === 1 ? parts[0] : { Schedule: parts }),
  };
}

export function writeRtml(observations: Observation | Observation[], envelope: RtmlEnvelope): string {
  const { uid, time, name, user, project } = envelope;
  return documentOf('request', uid, time, name, {
    Project: user || project ? { '@ProjectID': project, Contact: user ? { Username: user } : undefined } : undefined,
    Schedule: [observations].flat().map((observation) => scheduleOf(observation, envelope)),
  });
}

export const writeRtmlAbort = (uid: string, time: number): string => documentOf('abort', uid, time, undefined, {});
