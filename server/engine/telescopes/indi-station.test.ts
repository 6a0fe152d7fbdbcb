// Drivers that die or will not connect, which the simulators cannot be made to do for good.

import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { it, type TestContext } from 'vitest';
import { siteAt } from '../../../e2e/support/observatories';
import { resourceConfig } from '../../model/resource';
import type { TelescopeRecord } from '../../model/telescope-views';
import { messageReader } from '../../sites/telescopes/indi/protocol';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import { IndiStation } from './indi-station';
import type { Office } from './station';

/** Each property is its state, then its members. */
type Properties = Record<string, string>;

const device = (bit: number, properties: Properties): Properties => ({
  CONNECTION: 'Ok CONNECT=On',
  DRIVER_INFO: `Ok DRIVER_INTERFACE=${bit}`,
  ...properties,
});
const Mount = device(1, { EQUATORIAL_EOD_COORD: 'Idle', GEOGRAPHIC_COORD: 'Ok', TELESCOPE_PARK: 'Ok PARK=Off' });
const Camera = device(2, { CCD_EXPOSURE: 'Idle', CCD_INFO: 'Ok', CCD1: 'Idle' });
const Roof = device(32, { DOME_PARK: 'Ok PARK=Off' });
const Mast = device(128, { WEATHER_STATUS: 'Ok', WEATHER_PARAMETERS: 'Ok', WEATHER_REFRESH: 'Ok' });
const Dome = { ...Roof, DOME_SHUTTER: 'Ok SHUTTER_CLOSE=Off', ABS_DOME_POSITION: 'Ok' };

function vector(verb: string, device: string, name: string, written: string): string {
  const [state, ...members] = written.split(' ');
  const body = members.map((member) => member.replace(/(.*)=(.*)/, '<one name="$1">$2</one>')).join('');
  return `<${verb}TextVector device="${device}" name="${name}" state="${state}">${body}</${verb}TextVector>`;
}

/** Its devices do at once what they are told, but none that is disconnected connects. */
async function stationFor(devices: Record<string, Properties>, record: TelescopeRecord, test: TestContext) {
  const commands: string[] = [];
  const server = createServer((socket) => {
    const read = messageReader(({ tag, attributes: { device = '', name = '' }, children }) => {
      if (!tag.startsWith('new')) return;
      commands.push(`${device} ${name}`);
      const reply = name === 'CONNECTION' ? 'Alert' : `Ok ${children[0]!.attributes.name}=${children[0]!.text}`;
      socket.write(vector('set', device, name.replace('WEATHER_REFRESH', 'WEATHER_PARAMETERS'), reply));
    });
    socket
      .setEncoding('utf8')
      .on('data', read)
      .on('error', () => {});
    for (const [device, properties] of Object.entries(devices))
      for (const [name, written] of Object.entries(properties)) socket.write(vector('def', device, name, written));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const resource = resourceConfig.parse({
    ...{ name: 'north', kind: 'indi' },
    indi: { host: '127.0.0.1', port: (server.address() as AddressInfo).port, reopenAfter: '0s' },
    telescope: { site: siteAt('midnight', 45), aperture: '1m' },
  });
  const context = { attempts: { at: () => [] }, journal: { login() {} }, log: { warn() {}, error() {} } };
  const office = { context, stations: () => [], onChange() {} } as unknown as Office;
  const station = new IndiStation({ id: 1, resource, observed: { telescope: record } } as RegisteredLogin, office);
  test.onTestFinished(() => station.stop().then(() => void server.close()));
  await station.refresh();
  return { station, commands };
}

it.concurrent('keeps a roof open over a mount that does not say it is parked', async (test) => {
  const devices = { Mount: device(1, { CONNECTION: 'Idle CONNECT=Off' }), Camera, Roof };
  const { station, commands } = await stationFor(devices, { isOpen: true }, test);
  test.expect(new Set(commands)).toEqual(new Set(['Mount CONNECTION']));
  test.expect(station.view(true).alarm?.message).toContain('It was open');
});

it.concurrent('closes a dome although the mount is gone', async (test) => {
  const { station, commands } = await stationFor({ Camera, Dome }, { isOpen: true }, test);
  test.expect(commands).toContain('Dome DOME_SHUTTER');
  test.expect(station.view(true).alarm?.message).toContain('It was open');
});

it.concurrent('parks, raises the alarm and takes no work once its roof is gone', async (test) => {
  const { station: before } = await stationFor({ Mount, Camera, Roof }, {}, test);
  const { station, commands } = await stationFor({ Mount, Camera }, { ...before.record, isOpen: true }, test);
  test.expect(commands).toContain('Mount TELESCOPE_PARK');
  test.expect(station.isAvailable).toBe(false);
  test.expect(station.view(true).alarm?.message).toContain('no device "Roof"');
});

it.concurrent('parks and then closes its roof when it is stopped without a watchdog', async (test) => {
  const { station, commands } = await stationFor({ Mount, Camera, Roof, Mast }, {}, test);
  test.expect(commands.filter((command) => command.endsWith('PARK'))).toEqual([]);
  await station.stop();
  test.expect(commands.slice(-2)).toEqual(['Mount TELESCOPE_PARK', 'Roof DOME_PARK']);
  test.expect(station.record.isOpen).toBe(false);
});

it.concurrent.for([
  ['Ok', 0],
  ['Busy', Infinity],
] as const)('opens only once its watchdog has finished: %s', async ([state, closedUntil], test) => {
  const Dog = device(0, { WATCHDOG_HEARTBEAT: 'Ok', WATCHDOG_Trigger: 'Ok', WATCHDOG_SHUTDOWN: state });
  const { station } = await stationFor({ Mount, Camera, Dog, Mast }, {}, test);
  test.expect(station.view(true).weather?.state).toBe('good');
  test.expect(station.availability(Date.now()).closedUntil).toBe(closedUntil);
});
