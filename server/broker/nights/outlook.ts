// Why a request cannot be observed, and when it next could be. It asks what the planner asks, but leaves out the
// weather and other requests, which pass.

import { type Conditions, momentsAt, OBSTACLES, type Span, toOfDate, visibility } from '../../sky';
import { conditionsAt, edgesIn, LACKS, lackOf, secondsAt, slotsAt, windowsOf } from './needs';
import { type Hindrance, reasonFor, SEARCHED } from './reasons';
import type { NightRequest, NightTelescope, Outlook } from './types';

const STEP_SECONDS = 60;

/** The later, the nearer the request came to being observed. */
const NEARNESS: readonly Hindrance[] = [...LACKS, 'passed', 'window', 'latitude', ...OBSTACLES, 'length'];
const nearness = (hindrance: Hindrance): number => NEARNESS.indexOf(hindrance);

type Finding = { time: number; hindrance?: undefined } | { time?: undefined; hindrance: Hindrance };

function neverRises({ target, minAltitude }: Conditions, { site }: NightTelescope, time: number): boolean {
  return target !== undefined && 90 - Math.abs(site.latitude - toOfDate(target, time).dec) < minAltitude;
}

function firstStartIn(window: Span, request: NightRequest, telescope: NightTelescope, now: number): Finding {
  const start = Math.max(window.start, now);
  const end = Math.min(window.end, start + SEARCHED);
  const seconds = secondsAt(request, telescope);
  if (end - start < seconds * 1000)
    return { hindrance: window.end - window.start < seconds * 1000 && end > now ? 'window' : 'passed' };
  const conditions = conditionsAt(request, telescope);
  if (neverRises(conditions, telescope, start)) return { hindrance: 'latitude' };

  // In a tight window the steps divide the stay, so that one which only just fits is found.
  const steps = slotsAt(request, telescope, STEP_SECONDS);
  const step = end - start < (steps + 1) * STEP_SECONDS * 1000 ? seconds / steps : STEP_SECONDS;
  const moments = momentsAt(telescope.site, start, step);
  const { clear, nearestMiss } = visibility(conditions, moments, edgesIn({ start, end }, start, step), steps);
  const found = clear.at(-1);
  if (!found) return { hindrance: nearestMiss };
  return found.last - found.first < steps
    ? { hindrance: 'length' }
    : { time: start + Math.round(found.first * step * 1000) };
}

function firstStart(windows: readonly Span[], request: NightRequest, telescope: NightTelescope, now: number): Finding {
  const lack = lackOf(request, telescope);
  if (lack) return { hindrance: lack };
  let hindrance: Hindrance = 'passed';
  for (const window of windows.toSorted((a, b) => a.start - b.start)) {
    const finding = firstStartIn(window, request, telescope, now);
    if (!finding.hindrance) return finding;
    if (nearness(finding.hindrance) > nearness(hindrance)) hindrance = finding.hindrance;
  }
  return { hindrance };
}

export function outlookOf(request: NightRequest, telescopes: readonly NightTelescope[], now: number): Outlook {
  const findings = telescopes.map((telescope) => {
    const { time, hindrance } = firstStart(windowsOf(request), request, telescope, now);
    const anyTime = (): Finding => firstStart([{ start: now, end: Infinity }], request, telescope, now);
    return { telescope, hindrance, next: time ?? (request.windows.length > 0 ? anyTime().time : undefined) };
  });
  const able = findings.filter(({ hindrance }) => !hindrance);
  const [next] = (able.length > 0 ? able : findings)
    .flatMap(({ next, telescope }) => (next === undefined ? [] : [{ time: next, telescope: telescope.id }]))
    .sort((a, b) => a.time - b.time);
  const nearest = NEARNESS.findLast((hindrance) => findings.some((finding) => finding.hindrance === hindrance));
  const hindered = findings.filter(({ hindrance }) => hindrance === nearest).map(({ telescope }) => telescope);
  const reason = nearest ? reasonFor(nearest, request, hindered, now, 'network') : 'no telescope is registered';
  return {
    observable: able.length > 0,
    reason: able.length > 0 ? undefined : reason,
    next,
    telescopes: findings.map(({ telescope, hindrance, next }) => ({
      telescope: telescope.id,
      reason: hindrance && reasonFor(hindrance, request, [telescope], now, 'telescope'),
      next,
    })),
  };
}
