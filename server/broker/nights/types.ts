// Times are in milliseconds since 1970, angles in degrees and apertures in metres.

import { type Coordinates, type Site, type Span, TWILIGHTS } from '../../sky';

/** The altitudes of the Sun between which work may be done. */
export const LIGHTS = {
  civil: { lowest: -90, highest: TWILIGHTS.civil },
  nautical: { lowest: -90, highest: TWILIGHTS.nautical },
  astronomical: { lowest: -90, highest: TWILIGHTS.astronomical },
  /** Sky flats need the Sun down and the sky still bright. */
  flat: { lowest: -10, highest: -2 },
  /** Bias and dark frames are taken with the dome shut: by day and in any weather. */
  shut: { lowest: -90, highest: 90 },
} as const;
export type Light = keyof typeof LIGHTS;

export interface NightTelescope {
  id: string;
  site: Site;
  aperture: number;
  /** In arcminutes, of the shorter side. */
  fieldOfView?: number;
  /** Every name that it answers to, aliases included. Letter case counts, since r is not R. */
  filters: readonly string[];
  minAltitude: number;
  /** How far from the meridian it can point, to either side. */
  maxHourAngle?: number;
  minSunSeparation?: number;
  /** Counted once for each request, unless the dome stays shut. */
  slewSeconds?: number;
  /** Counted for each frame. */
  readoutSeconds?: number;
  /** Busy or down: nothing starts before this. May be Infinity. */
  busyUntil?: number;
  /** What keeps it busy may be aborted for an urgent request. */
  interruptible?: boolean;
  /** For work that its own scheduler may move: only a request that is urgent or has no other time there overlaps it. */
  promised?: readonly Span[];
  /** Shut by the weather: only `shut` work starts before this. May be Infinity. */
  closedUntil?: number;
}

/** One unbroken stay at a telescope. Each visit of a series is a request with a window of its own. */
export interface NightRequest {
  id: string;
  /** Calibrations need none. */
  target?: Coordinates;
  /** Without slew and read-out. */
  seconds: number;
  frames?: number;
  /** Above zero. A plan is worth the sum of priority times minutes. */
  priority: number;
  /** Goes before all others, as early as it can. */
  urgent?: boolean;
  light: Light;
  filters: readonly string[];
  minAperture?: number;
  /** In arcminutes. */
  minFieldOfView?: number;
  /** It must lie wholly inside one. None means any time; ends may be infinite. */
  windows: readonly Span[];
  maxAirmass?: number;
  minMoonSeparation?: number;
  /** From 0 (new) to 1 (full). */
  maxMoonIllumination?: number;
  /** Only these, such as those that meet its ClassAd requirements. */
  telescopes?: readonly string[];
}

/** Plain data, so that it can be sent to a worker. */
export interface NightProblem extends Span {
  /** Work starts at `start` plus a whole number of these. */
  slotSeconds: number;
  telescopes: readonly NightTelescope[];
  requests: readonly NightRequest[];
  /** Keep the Moon's limits even when it has set. */
  moonAlwaysCounts?: boolean;
}

export interface NightBooking extends Span {
  request: string;
  telescope: string;
  /** It starts before the telescope's `busyUntil`, so what runs there must be aborted. */
  interrupts: boolean;
}

export interface NightPlan {
  /** In order of start. */
  bookings: NightBooking[];
  score: number;
  /** Requests that would fit, had others not taken their time. */
  crowdedOut: string[];
  /** Requests that fit nowhere in the span; `outlookOf` says why. */
  unobservable: string[];
}

export interface TelescopeOutlook {
  telescope: string;
  /** Why it cannot take the request inside its windows. Absent if it can. */
  reason?: string;
  /** The first start that the sky allows: inside the windows if it can take the request, else at any time. */
  next?: number;
}

/** When a request could be observed if no other were in its way. */
export interface Outlook {
  /** Some telescope can take it inside its windows. */
  observable: boolean;
  /** Such as "never above 30 degrees from any site before 12 March". Absent if it is observable. */
  reason?: string;
  /** The earliest among the telescopes, those that can take it first. Absent if there is none within a year. */
  next?: { time: number; telescope: string };
  telescopes: TelescopeOutlook[];
}
