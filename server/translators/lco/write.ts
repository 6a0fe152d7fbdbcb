// The body of a POST to /api/requestgroups/.

import { exactMoment } from '../../model/calendar';
import { invalid } from '../../model/errors';
import { DEFAULT_PRIORITY, type Exposure, type Observation, windowsOf } from '../../model/observation';
import type { Envelope } from '../requests/types';

export interface LcoEnvelope extends Envelope {
  /** It begins with its telescope's class. */
  instrument?: string;
}

const USUAL_INSTRUMENT = '1M0-SCICAM-SINISTRO';
const NAME_LENGTH = 50;
const GREATEST_AIRMASS = 25;
const WEEK = 7 * 86_400_000;

function instrumentConfigOf({ type, filter, seconds, count, binning }: Exposure, at: number): object {
  if (type !== 'light') throw invalid(`observe.exposures.${at}.type`, 'Las Cumbres takes its own calibration frames');
  if (!filter) throw invalid(`observe.exposures.${at}`, 'Las Cumbres needs a filter');
  return {
    exposure_time: seconds,
    exposure_count: count,
    // Las Cumbres calls Sloan's filters up, gp, rp and ip.
    optical_elements: { filter: filter.replace(/^([ugri])'?$/, '$1p') },
    extra_params: { bin_x: binning, bin_y: binning },
  };
}

/** One for each visit. */
function requestsOf(
  observation: Observation,
  { time, name, note, instrument = USUAL_INSTRUMENT }: LcoEnvelope,
): object[] {
  const { target, repeat, minAperture = 0 } = observation;
  const telescopeClass = /^\d+m\d(?=-)/.exec(instrument.toLowerCase())?.[0];
  if (!telescopeClass)
    throw invalid('--instrument', `"${instrument}" is not an instrument type such as ${USUAL_INSTRUMENT}`);
  if (minAperture > Number(telescopeClass.replace('m', '.'))) {
    throw invalid('observe.minAperture', `is more than ${instrument} has; name a larger one with --instrument`);
  }
  if (observation.minFieldOfView) note?.('minFieldOfView is left out: the instrument settles it');
  if (observation.twilight !== 'astronomical') note?.("twilight is left out: Las Cumbres's own applies");
  if (!repeat && observation.windows.length === 0) note?.('Las Cumbres needs a window, so it is given the coming week');

  const configuration = {
    type: 'EXPOSE',
    instrument_type: instrument.toUpperCase(),
    instrument_configs: observation.exposures.map(instrumentConfigOf),
    target: { ...target, name: (target?.name ?? name ?? 'target').slice(0, NAME_LENGTH), type: 'ICRS', epoch: 2000 },
    // Left out, these would be the portal's stricter ones.
    constraints: {
      max_airmass: Math.min(observation.maxAirmass ?? Infinity, GREATEST_AIRMASS),
      min_lunar_distance: observation.minMoonSeparation ?? 0,
      max_lunar_phase: observation.maxMoonIllumination ?? 1,
    },
    acquisition_config: {},
    guiding_config: {},
  };
  const visits = Array.from({ length: repeat && !repeat.visit ? repeat.count : 1 }, (_, at) =>
    windowsOf(observation, at + 1, time),
  );
  return visits
    .filter((windows) => windows.length > 0)
    .map((windows) => ({
      location: { telescope_class: telescopeClass },
      windows: windows.map(({ start, end }) => ({
        start: exactMoment(start),
        end: exactMoment(end < Infinity ? end : start + WEEK),
      })),
      configurations: [configuration],
    }));
}

export function writeLco(observations: Observation[], envelope: LcoEnvelope): string {
  const { name, project, note } = envelope;
  const requests = observations.flatMap((observation) => requestsOf(observation, envelope));
  if (requests.length === 0) throw invalid('observe.repeat', 'no visit falls inside a window');
  if (!project) note?.('the proposal is empty, and Las Cumbres needs one: give it with --project');
  const priority = Math.max(...observations.map(({ priority }) => priority));
  const group = {
    name: (name ?? observations[0]?.target?.name ?? 'observation').slice(0, NAME_LENGTH),
    proposal: project ?? '',
    observation_type: observations.some(({ urgent }) => urgent) ? 'RAPID_RESPONSE' : 'NORMAL',
    operator: requests.length === 1 ? 'SINGLE' : 'MANY',
    ipp_value: Math.max(0.5, priority / DEFAULT_PRIORITY),
    requests,
  };
  return `${JSON.stringify(group, null, 2)}\n`;
}
