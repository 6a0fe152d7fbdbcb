// The demo's telescopes and what is asked of them. No observatory stands behind them, so they plan and never expose.
import type { JobFile } from '../../model/job-file';

export const TELESCOPES: Record<string, object> = {
  north: { site: { latitude: 28.76, longitude: -17.88, elevation: 2300 }, aperture: '0.6m', filters: ['B', 'V', 'R'] },
  south: { site: { latitude: -30.17, longitude: -70.8, elevation: 2200 }, aperture: '1m', filters: ['B', 'V', 'R'] },
};

/** All around the sky, so that some are up in any season. J2000, to the minute. */
const TARGETS = {
  M31: '00 42 44 +41 16 00',
  'NGC 253': '00 47 33 -25 17 00',
  M45: '03 47 24 +24 07 00',
  M42: '05 35 17 -05 23 00',
  M44: '08 40 24 +19 40 00',
  'NGC 3372': '10 45 08 -59 52 00',
  M51: '13 29 53 +47 12 00',
  M13: '16 41 41 +36 28 00',
  M8: '18 03 37 -24 23 00',
  M15: '21 29 58 +12 10 00',
};

export const OBSERVATIONS: JobFile[] = Object.entries(TARGETS).map(([name, target], at) => ({
  name,
  observe: {
    target,
    exposures: ['B', 'V', 'R'].map((filter) => ({ filter, time: '5m', count: 4 + (at % 3) * 2 })),
    priority: 4 + (at % 4),
  },
}));
