// Finds a telescope's devices on its server, connects them and reads what they say of it. Nothing here moves.

import { setTimeout as sleep } from 'node:timers/promises';
import type { IndiSettings, TelescopeSettings } from '../../../model/telescope';
import type { Instrument } from '../../../model/telescope-views';
import { Camera, Wheel } from './camera';
import type { IndiClient } from './client';
import { Device, REPLY_SECONDS } from './device';
import { Dome } from './dome';
import { Mount } from './mount';
import { Watchdog } from './watchdog';
import { WeatherStation } from './weather';

/** A server never says that it has listed all its devices. */
const QUIET_MILLISECONDS = 500;
const CONNECT_SECONDS = 60;

export interface Rig {
  mount: Mount;
  camera: Camera;
  wheel?: Wheel;
  dome?: Dome;
  weather?: WeatherStation;
  watchdog?: Watchdog;
}

/** The bits of DRIVER_INTERFACE. */
const offers = (device: Device, bit: number): boolean => (device.number('DRIVER_INFO', 'DRIVER_INTERFACE') & bit) > 0;

const PLAYS: Record<keyof Rig, (device: Device) => boolean> = {
  mount: (device) => offers(device, 1),
  camera: (device) => offers(device, 2),
  wheel: (device) => offers(device, 16) && !offers(device, 2),
  dome: (device) => offers(device, 32),
  weather: (device) => offers(device, 128),
  watchdog: (device) => device.property('WATCHDOG_HEARTBEAT') !== undefined,
};

/** The names of the devices that could have the part. */
export function candidates(client: IndiClient, part: keyof Rig): string[] {
  return [...client.devices.keys()].filter((name) => PLAYS[part](new Device(client, name)));
}

export function findDevice<Kind>(
  client: IndiClient,
  settings: IndiSettings,
  part: keyof Rig,
  Kind: new (client: IndiClient, name: string) => Kind,
): Kind | undefined {
  const named = settings[part];
  if (named && !client.devices.has(named)) {
    throw new Error(`The server has no device "${named}", only ${[...client.devices.keys()].join(', ')}.`);
  }
  const [name, ...others] = named ? [named] : candidates(client, part);
  if (others.length) throw new Error(`Say under indi.${part} which to use: ${[name, ...others].join(' or ')}.`);
  return name ? new Kind(client, name) : undefined;
}

export async function findRig(client: IndiClient, settings: IndiSettings): Promise<Rig> {
  await client.until(() => client.devices.size, 'The server listed no device', REPLY_SECONDS);
  for (let known = 0; known < client.devices.size; await sleep(QUIET_MILLISECONDS)) known = client.devices.size;

  const find = <Kind>(part: keyof Rig, Kind: new (client: IndiClient, name: string) => Kind): Kind | undefined =>
    findDevice(client, settings, part, Kind);
  const [mount, camera] = [find('mount', Mount), find('camera', Camera)];
  if (!mount || !camera) throw new Error(`The server has no ${mount ? 'camera' : 'mount'}.`);
  return {
    ...{
      mount,
      camera,
      wheel: find('wheel', Wheel) ?? (offers(camera, 16) ? new Wheel(client, camera.name) : undefined),
    },
    ...{ dome: find('dome', Dome), weather: find('weather', WeatherStation), watchdog: find('watchdog', Watchdog) },
  };
}

export async function connectDevice(device: Device & { needs: string[] }): Promise<void> {
  const wait = { failure: 'did not connect', seconds: CONNECT_SECONDS };
  await device.choose('CONNECTION', 'CONNECT', wait);
  // The other properties are defined after CONNECTION has turned Ok.
  for (const name of device.needs) await device.until(() => device.property(name), { failure: `defined no ${name}` });
}

export function instrumentOf({ mount, camera, wheel }: Rig, settings: TelescopeSettings): Instrument {
  // In millimetres. Since INDI 2 the camera has them.
  const optics = (name: string): number =>
    camera.number('SCOPE_INFO', name) || mount.number('TELESCOPE_INFO', `TELESCOPE_${name}`);
  const site = settings.site ?? mount.site;
  const aperture = settings.aperture ?? optics('APERTURE') / 1000;
  if (!site) throw new Error(`${mount.name} does not know its site: give telescope.site.`);
  if (!aperture) throw new Error('The devices do not know the aperture: give telescope.aperture.');
  const field = (Math.atan(camera.shorterSide / 2 / (optics('FOCAL_LENGTH') / 1000 || NaN)) * 360) / Math.PI;

  const aliases = new Map(Object.entries(settings.filters ?? {}));
  const names = wheel?.filters ?? [...aliases.keys()];
  const unknown = [...aliases.keys()].find((name) => !names.includes(name));
  if (unknown) throw new Error(`${wheel?.name} has no filter "${unknown}", only ${names.join(', ')}.`);
  if (!wheel && names.length > 1) throw new Error('There are several filters under telescope.filters, but no wheel.');
  return {
    ...{ site, aperture, fieldOfView: settings.fieldOfView ?? (field || undefined) },
    filters: names.map((name) => ({ name, aliases: aliases.get(name) ?? [] })),
  };
}
