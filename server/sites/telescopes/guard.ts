// Whether the sky allows a command now. The adapter asks with the clock's time, whatever a plan has said.
import { SUN_AVOIDANCE } from '../../broker/observing';
import { type Conditions, positionAt, type Site, type Span, skyAt } from '../../sky';

const STEP_MILLISECONDS = 30_000;

const degrees = (angle: number): string => `${angle.toFixed(1)} degrees`;

function hazardAt(site: Site, time: number, conditions: Conditions): string | undefined {
  const { target, minAltitude, maxHourAngle = 180, sunAltitude: light } = conditions;
  const { sunAltitude } = skyAt(site, time);
  if (sunAltitude > light.highest) return `the Sun is at ${degrees(sunAltitude)}, above ${light.highest}`;
  if (sunAltitude < light.lowest) return `the Sun is at ${degrees(sunAltitude)}, below ${light.lowest}`;
  if (!target) return undefined;
  const { altitude, hourAngle, sunSeparation } = positionAt(site, time, target);
  if (altitude < minAltitude) return `the target is below ${degrees(minAltitude)}`;
  if (Math.abs(hourAngle) > maxHourAngle) return `the target is ${degrees(Math.abs(hourAngle))} from the meridian`;
  return sunSeparation < SUN_AVOIDANCE ? `the target is ${degrees(sunSeparation)} from the Sun` : undefined;
}

/** The first reason why the conditions do not hold throughout the span. */
export function skyHazard(site: Site, { start, end }: Span, conditions: Conditions): string | undefined {
  for (let time = start; time < end + STEP_MILLISECONDS; time += STEP_MILLISECONDS) {
    const hazard = hazardAt(site, Math.min(time, end), conditions);
    if (hazard) return time === start ? hazard : `before it would end, ${hazard}`;
  }
  return undefined;
}
