// Telescopes and their nights, as pages and commands show them. Times are epoch milliseconds, and angles degrees.
import type { Coordinates, Site, Span } from '../sky';
import type { Explanation } from './explanation';
import type { TelescopeKind } from './kinds';
import type { TelescopeSettings } from './telescope';

/** What the registry says of a telescope, over what its devices say. */
export interface Instrument {
  site: Site;
  /** Metres. */
  aperture: number;
  /** Along the shorter side. */
  fieldOfView?: number;
  /** In the wheel's order, each with its aliases. */
  filters: { name: string; aliases: string[] }[];
}

export interface Weather {
  /** `stale` also where there is no reading at all. */
  state: 'good' | 'alert' | 'stale';
  /** Of the latest reading. */
  at?: number;
  /** The labels of the readings that are out of bounds. */
  alerts: string[];
  readings: { label: string; value: number }[];
}

export interface Alarm {
  message: string;
  /** An operator must clear it. Otherwise it ends with its cause. */
  needsClearing: boolean;
}

/** What is kept of a telescope across restarts. */
export interface TelescopeRecord {
  instrument?: Instrument;
  /** The dome or roof that it has had. One whose driver has died is no longer listed, but may still be open or shut. */
  dome?: string;
  /** When last seen, it was not both parked and closed. */
  isOpen?: boolean;
  /** Why it could not be parked or closed. */
  alarm?: string;
  /** There has been a weather alert, and no good reading since. */
  hasAlert?: boolean;
  /** When the weather last turned good. */
  clearedAt?: number;
}

export const TELESCOPE_STATES = {
  connecting: 'Connecting',
  offline: 'Not answering',
  stopped: 'Stopped',
  alarm: 'Alarm',
  drained: 'Drained',
  weather: 'Closed by the weather',
  closing: 'Parking and closing',
  observing: 'Observing',
  ready: 'Ready',
} as const;
export type TelescopeState = keyof typeof TELESCOPE_STATES;

export interface TelescopeView {
  name: string;
  kind: TelescopeKind;
  description: string | null;
  /** Whether the viewer's observations may go there. */
  usable: boolean;
  state: TelescopeState;
  /** The state as a sentence. */
  message: string;
  /** Null until its devices have said what the registry does not. */
  instrument: Instrument | null;
  limits: Pick<TelescopeSettings, 'minAltitude' | 'maxHourAngle' | 'slewRate' | 'settle' | 'readout' | 'flats'>;
  /** These three are null where we do not drive the devices. */
  weather: Weather | null;
  isOpen: boolean | null;
  /** J2000. Null while parked. */
  pointing: Coordinates | null;
  alarm: Alarm | null;
  /** Who turned the stop switch on. */
  stoppedBy: string | null;
  jobs: string[];
}

export interface PlannedVisit extends Span {
  job: string;
  name: string;
  owner: string;
  telescope: string;
  priority: number;
  urgent: boolean;
  /** `pending`: handed to an observatory that schedules for itself, so the times are only our estimate. */
  state: 'planned' | 'pending' | 'running';
}

export interface NightsView extends Span {
  /** In order of start. */
  visits: PlannedVisit[];
  /** Queued observations that have no place in this span. */
  unplaced: { job: string; name: string; owner: string }[];
  /** For shading: when the Sun is down, and when it is fully dark. */
  telescopes: { name: string; nights: Span[]; darkness: Span[] }[];
}

export interface ObservationPreview extends Explanation {
  /** The first start that the sky allows, which may lie outside its windows if it is not `runnable`. */
  next?: { time: number; telescope: string };
}

export interface FrameView {
  job: string;
  path: string;
  size: number;
  url: string;
  /** A PNG. */
  previewUrl: string;
  /** These are from its header. */
  object: string | null;
  type: string | null;
  filter: string | null;
  seconds: number | null;
  takenAt: string | null;
  pointing: Coordinates | null;
}
