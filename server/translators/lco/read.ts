import type { z } from 'zod';
import { exactMoment } from '../../model/calendar';
import { invalid, type Problem } from '../../model/errors';
import { problemsOf } from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { isMapping, sum } from '../../model/lists';
import { DEFAULT_PRIORITY } from '../../model/observation';
import type { ObservationFile } from '../../model/observation-file';
import { counted } from '../../model/units';
import { parseYaml } from '../../model/yaml';
import { jobOf, NOT_HONOURED, placeNote, projectNote, throwIfAny } from '../requests/jobs';
import type { ImportedRequests } from '../requests/types';
import {
  type Configuration,
  type Request,
  type RequestGroup,
  requestGroup,
  requestGroups,
  singleConfiguration,
} from './schema';

const FRAME_TYPES = { EXPOSE: 'light', STANDARD: 'light', BIAS: 'bias', DARK: 'dark', SKY_FLAT: 'flat' } as const;

/** Where the fields of an observation stand in a request. */
const ORIGINS: Record<string, string> = { windows: 'windows', repeat: 'cadence', minAperture: 'location' };

const lightsOf = ({ configurations }: Request): Configuration[] =>
  configurations.filter(({ type }) => FRAME_TYPES[type] === 'light');

function observationOf(
  request: Request,
  { observation_type: type, ipp_value }: RequestGroup,
  now: number,
): ObservationFile {
  const { configurations, cadence, location } = request;
  const exposures = configurations.flatMap(({ type, instrument_configs }) =>
    instrument_configs.map(({ optical_elements, exposure_time, exposure_count, extra_params }) => ({
      type: FRAME_TYPES[type],
      filter: optical_elements?.filter,
      time: type === 'BIAS' ? undefined : `${exposure_time}s`,
      count: exposure_count,
      binning: extra_params?.bin_x,
    })),
  );
  const lights = lightsOf(request);
  const limits = lights.map(({ constraints }) => constraints);
  const target = lights[0]?.target;
  const phase = Math.min(...limits.map(({ max_lunar_phase }) => max_lunar_phase));
  // One more than the limit is enough for the model to refuse them.
  const repeats = Math.min(request.configuration_repeats, Math.ceil((LIMITS.listItems + 1) / exposures.length));
  return {
    exposures: Array.from({ length: repeats }, () => exposures).flat(),
    windows: (cadence ? [cadence] : request.windows).map(({ start = exactMoment(now), end }) => ({ start, end })),
    repeat: cadence && { every: `${cadence.period}h`, within: `${Math.min(cadence.jitter, cadence.period)}h` },
    minAperture: location?.telescope_class && `${location.telescope_class.replace(/m/i, '.')}m`,
    priority: type === 'NORMAL' ? Math.max(1, Math.min(10, Math.round(DEFAULT_PRIORITY * ipp_value))) : 10,
    urgent: type === 'RAPID_RESPONSE',
    ...(lights.length > 0 && {
      target: target && ({ name: target.name, ra: target.ra, dec: target.dec } as ObservationFile['target']),
      maxAirmass: Math.min(...limits.map(({ max_airmass }) => max_airmass)),
      minMoonSeparation: Math.max(...limits.map(({ min_lunar_distance }) => min_lunar_distance)),
      maxMoonIllumination: phase < 1 ? phase : undefined,
    }),
  };
}

function* notesOn({ proposal, requests }: RequestGroup): Generator<string> {
  if (proposal) yield projectNote(proposal);
  for (const { location, configurations, cadence, optimization_type } of requests) {
    const place = [location?.site, location?.enclosure, location?.telescope].filter(Boolean).join('.');
    if (place) yield placeNote(`the location ${place}`);
    if (cadence) yield "each visit's jitter begins at its time in the cadence, and is not centred on it";
    if (optimization_type === 'AIRMASS')
      yield 'optimization_type is left out: it is observed as early as its limits allow';
    if (configurations.some(({ guiding_config }) => guiding_config && guiding_config.mode.toUpperCase() !== 'OFF')) {
      yield 'optional guiding is left out';
    }
  }
}

/** A request group, or a page of them. A window without a start begins `now`. */
export function readLco(text: string, now: number): ImportedRequests {
  const { written, locate } = parseYaml(text);

  const parse = <Value>(schema: z.ZodType<Value>): Value => {
    const { data, error } = schema.safeParse(written);
    throwIfAny(error ? problemsOf(error).map(locate) : []);
    return data as Value;
  };
  const top = isMapping(written) ? written : {};
  if (top.instrument_configs) {
    parse(singleConfiguration);
    throw invalid('', 'is one configuration, not a request group: it needs "requests" with their windows around it');
  }
  if ([top.results ?? top].flat().some((item) => isMapping(item) && 'request' in item)) {
    throw invalid('', "is Las Cumbres's schedule of observations, not a request group");
  }
  const groups = top.results ? parse(requestGroups).results : [parse(requestGroup)];
  if (sum(groups, ({ requests }) => requests.length) > LIMITS.listItems) {
    throw invalid('', `holds more than ${counted(LIMITS.listItems, 'request')}`);
  }

  const problems: Problem[] = [];
  const jobs = groups.flatMap((group, groupAt) =>
    group.requests.flatMap((request, at) => {
      const within = `${top.results ? `results.${groupAt}.` : ''}requests.${at}`;
      const place = ({ path, message }: Problem): Problem => {
        const origin = ORIGINS[path.split('.')[0] ?? ''] ?? 'configurations';
        return locate({
          path: `${within}.${origin}`,
          message: origin === 'configurations' ? `${path}: ${message}` : message,
        });
      };
      if (new Set(lightsOf(request).map(({ target }) => `${target?.ra} ${target?.dec}`)).size > 1) {
        problems.push(place({ path: 'target', message: `several in one request ${NOT_HONOURED}; give each its own` }));
      }
      return jobOf(observationOf(request, group, now), problems, place, group.name) ?? [];
    }),
  );
  throwIfAny(problems);
  return { jobs, notes: [...new Set(groups.flatMap((group) => [...notesOn(group)]))] };
}
