// INDI's simulated observatories, a pair for each test that asks, and skies that suit at any hour of any day.

import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { ResourceFile } from '../../server/model/resource';
import { IndiClient } from '../../server/sites/telescopes/indi/client';
import { Device } from '../../server/sites/telescopes/indi/device';
import { type Coordinates, type Site, skyAt, zenithAt } from '../../server/sky';
import { freePorts } from './ports';
import { scratch } from './server';

const run = promisify(execFile);
const SCRIPT = fileURLToPath(new URL('../testbed/indi', import.meta.url));

/** Where it is now midnight, or noon. Within 45 degrees of the equator, midnight is fully dark all year. */
export function siteAt(hour: 'midnight' | 'noon', latitude: number): Site {
  const sites = Array.from({ length: 360 }, (_, at) => ({ latitude, longitude: at - 179.5, elevation: 100 }));
  const sun = (site: Site): number => skyAt(site, Date.now()).sunAltitude;
  return sites.sort((a, b) => sun(a) - sun(b)).at(hour === 'midnight' ? 0 : -1)!;
}

/** Two hours east of the meridian, which is a short slew for the simulator. */
export function risingAt(site: Site, dec: number): Coordinates {
  return { ra: (zenithAt(site, Date.now()).ra + 30) % 360, dec };
}

export interface TestObservatory {
  port: number;
  /** With no time to settle, and none to wait after rain. */
  resource(site: Site, more?: Partial<NonNullable<ResourceFile['indi']>>): ResourceFile;
  /** A value such as `Dome Simulator.DOME_SHUTTER.SHUTTER_OPEN`, or with `_STATE` a property's state. */
  get(element: string): Promise<string>;
  rain(isRaining: boolean): Promise<void>;
  isParkedAndClosed(): Promise<boolean>;
  /** Aborts the next park the moment it has begun. */
  spoilPark(): Promise<void>;
  /** Ends its server. */
  kill(): void;
}

export interface TestObservatories extends AsyncDisposable {
  north: TestObservatory;
  south: TestObservatory;
}

function observatory(name: string, port: number, directory: string): TestObservatory {
  const address = ['-h', '127.0.0.1', '-p', String(port), '-t', '20'];
  const get = async (element: string) => (await run('indi_getprop', [...address, '-1', element])).stdout.trim();
  const set = async (assignment: string) => void (await run('indi_setprop', [...address, assignment]));
  return {
    port,
    resource: (site, more) => ({
      ...{ name, kind: 'indi', indi: { host: '127.0.0.1', port, reopenAfter: '0s', ...more } },
      telescope: { site, filters: { Red: 'R', Green: ['G', 'V'] }, settle: '0s', readout: '1s', slewRate: 6 },
    }),
    get,
    async rain(isRaining) {
      await set(`Weather Simulator.WEATHER_CONTROL.Precip=${isRaining ? 5 : 0}`);
      await set('Weather Simulator.WEATHER_REFRESH.REFRESH=On');
    },
    async isParkedAndClosed() {
      const [park, shutter] = ['Telescope Simulator.TELESCOPE_PARK', 'Dome Simulator.DOME_SHUTTER'];
      const elements = [`${park}.PARK`, `${park}._STATE`, `${shutter}.SHUTTER_CLOSE`, `${shutter}._STATE`];
      return /^On,Ok,On,(Ok|Idle)$/.test((await Promise.all(elements.map(get))).join());
    },
    async spoilPark() {
      const mount = new Device(new IndiClient({ host: '127.0.0.1', port }, () => false), 'Telescope Simulator');
      await mount.until(() => mount.isBusy('TELESCOPE_PARK'), { failure: 'did not begin to park', seconds: 120 });
      await mount.set('TELESCOPE_ABORT_MOTION', { ABORT: true }, { failure: 'did not stop' });
      mount.client.close('The park is spoilt.');
    },
    kill: () => void process.kill(Number(readFileSync(`${directory}/indi/${name}.pid`, 'utf8')), 'SIGKILL'),
  };
}

/** Fresh from the factory: disconnected, unparked and with no site. Needs root. */
export async function startObservatories(): Promise<TestObservatories> {
  const directory = scratch();
  chmodSync(directory, 0o755);
  const [north, south] = (await freePorts(2)) as [number, number];
  const ports = { GRIDBROKER_INDI_NORTH_PORT: String(north), GRIDBROKER_INDI_SOUTH_PORT: String(south) };
  const env = { ...process.env, GRIDBROKER_TESTBED: directory, ...ports };
  await run(SCRIPT, ['start'], { env });
  return {
    north: observatory('north', north, directory),
    south: observatory('south', south, directory),
    [Symbol.asyncDispose]: async () => void (await run(SCRIPT, ['stop'], { env })),
  };
}
