// Observations and the registry's telescopes in the terms of the night planner, and which may go where.
import { type Ad, conjuncts, makeAd } from '../classad';
import type { Check } from '../model/explanation';
import { sum } from '../model/lists';
import { frameCount, type Observation } from '../model/observation';
import type { ResourceConfig } from '../model/resource';
import { DEFAULT_TELESCOPE } from '../model/telescope';
import type { Instrument } from '../model/telescope-views';
import { jobAd, written } from './checks';
import { parsed } from './expressions';
import type { Light, NightRequest, NightTelescope } from './nights';
import type { Demand, User } from './types';

/** No telescope points nearer to the Sun, in degrees. */
export const SUN_AVOIDANCE = 30;
/** A plan counts every slew as this long, in degrees. */
const USUAL_SLEW = 60;

const loosely = (name: string): string => name.toLowerCase().replace(/[ _-]/g, '');

/** The telescope's own name for a filter. In names as short as r and R, letter case counts. */
export function filterNamed({ filters }: Instrument, asked: string): string | undefined {
  const find = (isSame: (name: string) => boolean): string | undefined =>
    filters.find(({ name, aliases }) => [name, ...aliases].some(isSame))?.name;
  return find((name) => name === asked) ?? find((name) => name.length > 2 && loosely(name) === loosely(asked));
}

export function lightOf({ exposures, twilight }: Observation, flats: 'sky' | 'panel'): Light {
  const has = (type: string): boolean => exposures.some((exposure) => exposure.type === type);
  return has('light') ? twilight : has('flat') && flats === 'sky' ? 'flat' : 'shut';
}

/** Its windows are taken as they are: a series must be one visit by now. */
export function requestOf(id: string, observation: Observation, flats: 'sky' | 'panel'): NightRequest {
  const { exposures, repeat, twilight, minFieldOfView, ...same } = observation;
  return {
    ...same,
    id,
    seconds: sum(exposures, ({ seconds, count }) => seconds * count),
    frames: frameCount(observation),
    light: lightOf(observation, flats),
    filters: [...new Set(exposures.flatMap(({ filter }) => filter ?? []))],
    minFieldOfView: minFieldOfView && minFieldOfView * 60,
  };
}

/** `asked` are the names by which requests call for filters. */
export function telescopeOf(resource: ResourceConfig, instrument: Instrument, asked: Iterable<string>): NightTelescope {
  const { minAltitude, maxHourAngle, slewRate, settle, readout } = resource.telescope ?? DEFAULT_TELESCOPE;
  const { site, aperture, fieldOfView, filters } = instrument;
  const known = [...asked].filter((name) => filterNamed(instrument, name));
  return {
    ...{ id: resource.name, site, aperture, fieldOfView: fieldOfView && fieldOfView * 60 },
    filters: [...new Set([...filters.map(({ name }) => name), ...known])],
    ...{ minAltitude, maxHourAngle: maxHourAngle && maxHourAngle * 15, minSunSeparation: SUN_AVOIDANCE },
    ...{ slewSeconds: USUAL_SLEW / slewRate + settle, readoutSeconds: readout },
  };
}

function telescopeAd(resource: ResourceConfig, instrument: Instrument | undefined): Ad {
  const { site, aperture, fieldOfView, filters } = instrument ?? {};
  return makeAd({
    ...{ Name: resource.name, Resource: resource.name, Kind: resource.kind },
    ...{ Latitude: site?.latitude, Longitude: site?.longitude, Elevation: site?.elevation },
    ...{ Aperture: aperture, FieldOfView: fieldOfView && fieldOfView * 60 },
    Filters: filters?.flatMap(({ name, aliases }) => [name, ...aliases]),
    MinAltitude: (resource.telescope ?? DEFAULT_TELESCOPE).minAltitude,
    ...resource.attributes,
  });
}

export interface Offer {
  resource: ResourceConfig;
  instrument?: Instrument;
  /** Whether the owner may use it. */
  isShared: boolean;
}

/** All but the sky and the optics, which are the planner's to judge. */
export function admissionChecks({ spec, avoid }: Demand, owner: User | undefined, offer: Offer, now: number): Check[] {
  const { resource, instrument, isShared } = offer;
  const { name } = resource;
  const refusal = (what: string, needed: string, offered: string, objection: string): Check[] => [
    { what, needed, offered, ok: false, objection },
  ];
  if (!isShared) return refusal('access', 'a grant', 'none', `${name} is not shared with the job's owner`);
  if (spec.resource && spec.resource !== name) {
    return refusal('resource', spec.resource, name, `the job asks for ${spec.resource}`);
  }
  if (avoid.some((place) => place.split('/')[0] === name)) {
    return refusal('earlier attempts', 'no failure', 'a failure', `${name} has failed or refused it`);
  }
  if (!instrument || !(spec.requirements || resource.requirements)) return [];
  const [job, telescope] = [jobAd(spec, owner), telescopeAd(resource, instrument)];
  const clauses = (what: string, text: string | undefined, my: Ad, other: Ad): Check[] =>
    text ? written(what, conjuncts(parsed(text)), my, other, { now }) : [];
  return [
    ...clauses('requirements', spec.requirements, job, telescope),
    ...clauses("the resource's requirements", resource.requirements, telescope, job),
  ];
}
