import { formatDuration } from '../../model/units';
import type { Obstacle } from '../../sky';
import { conditionsAt, type Lack, secondsAt, windowsOf } from './needs';
import { LIGHTS, type NightRequest, type NightTelescope } from './types';

export type Hindrance = Lack | 'passed' | 'window' | 'latitude' | Obstacle | 'length';

const DAY = 86_400_000;
/** How much of each window is searched. */
export const SEARCHED: number = 366 * DAY;

const degrees = (angle = 0): string => `${Number(angle.toFixed(1))} degrees`;

/** "12 March", with the hour when it is near and the year when it is not. */
function dateOf(time: number, now: number): string {
  const date = new Date(time);
  const distance = Math.abs(time - now);
  const year = distance > 300 * DAY ? 'numeric' : undefined;
  const day = date.toLocaleDateString('en-GB', { day: 'numeric', month: 'long', year, timeZone: 'UTC' });
  return distance < 2 * DAY ? `${date.toISOString().slice(11, 16)} UTC on ${day}` : day;
}

function periodOf(request: NightRequest, now: number): string {
  const windows = windowsOf(request).filter(({ end }) => end > now);
  const start = Math.max(now, Math.min(...windows.map(({ start }) => start)));
  const end = Math.max(...windows.map(({ end }) => end));
  if (windows.length > 1) return 'in any of its windows';
  if (end - start > SEARCHED) return start > now ? `in the year from ${dateOf(start, now)}` : 'in the coming year';
  return start > now ? `between ${dateOf(start, now)} and ${dateOf(end, now)}` : `before ${dateOf(end, now)}`;
}

/** Speaks of the whole network, or of one telescope. `telescopes` are those that met this hindrance. */
export function reasonFor(
  hindrance: Hindrance,
  request: NightRequest,
  telescopes: readonly NightTelescope[],
  now: number,
  scope: 'network' | 'telescope',
): string {
  const least = (amount: (telescope: NightTelescope) => number): number => Math.min(...telescopes.map(amount));
  const lacks = (what: string, among: string): string =>
    scope === 'network' ? `no telescope ${among}has ${what}` : `does not have ${what}`;
  const permitted = request.telescopes ? 'that it may use ' : '';
  const equipped = request.filters.length > 0 ? 'with its filters ' : permitted;
  const site = scope === 'network' ? 'any site' : 'this site';
  const low = `never above ${degrees(least((telescope) => conditionsAt(request, telescope).minAltitude))} from ${site}`;
  const length = formatDuration(Math.ceil(least((telescope) => secondsAt(request, telescope))));
  const { lowest, highest } = LIGHTS[request.light];
  const when = (): string => periodOf(request, now);
  switch (hindrance) {
    case 'permission':
      return `${scope === 'network' ? 'no telescope meets' : 'does not meet'} its requirements`;
    case 'filters':
      return lacks(
        `${request.filters.length > 1 ? 'all of the filters' : 'the filter'} ${request.filters.join(', ')}`,
        permitted,
      );
    case 'aperture':
      return lacks(`an aperture of ${request.minAperture} m`, equipped);
    case 'fieldOfView':
      return lacks(`a field of view of ${request.minFieldOfView} arcminutes`, 'that suits it otherwise ');
    case 'passed':
      if (windowsOf(request).every(({ end }) => end <= now)) return 'its window has passed';
      return `too little of its window is left for the ${length} that it takes`;
    case 'window':
      return `its window is shorter than the ${length} that it takes, with slew and read-out`;
    case 'latitude':
      return `${low}, at any time of year`;
    case 'light':
      return `the Sun is never ${lowest > -90 ? `${-highest} to ${degrees(-lowest)}` : degrees(-highest)} below the horizon at ${site} ${when()}`;
    case 'altitude':
      return `${low} ${when()} while it is dark enough`;
    case 'hourAngle':
      return `beyond the mount's hour-angle limit whenever it is up at night ${when()}`;
    case 'sun':
      return `too close to the Sun whenever it is up at night ${when()}`;
    case 'moon':
      return `within ${degrees(request.minMoonSeparation)} of the Moon whenever it is up at night ${when()}`;
    case 'moonPhase':
      return `the Moon is up and more than ${Math.round((request.maxMoonIllumination ?? 1) * 100)}% lit whenever it could be observed ${when()}`;
    case 'length':
      return `never observable for ${length} in one stretch from ${site} ${when()}`;
  }
}
