// A telescope that we drive through INDI: what it is doing, whether it is safe, and how it is made safe.

import { LIGHTS } from '../../../broker/nights';
import { messageOf } from '../../../model/errors';
import type { Hook, IndiSettings, TelescopeSettings } from '../../../model/telescope';
import type { Instrument, Weather } from '../../../model/telescope-views';
import { skyAt } from '../../../sky';
import { runHook } from '../hooks';
import type { IndiClient } from './client';
import { Device } from './device';
import { Dome } from './dome';
import { Mount } from './mount';
import { candidates, connectDevice, findDevice, findRig, instrumentOf, type Rig } from './rig';
import { NO_WEATHER } from './weather';

const READINGS_PER_MAX_AGE = 3;

export class Observatory {
  /** The site's "cool" command has run since its "warm" command did. */
  isCooled = false;

  private constructor(
    readonly client: IndiClient,
    readonly rig: Rig,
    readonly instrument: Instrument,
    readonly settings: IndiSettings,
  ) {}

  /** Only reads the state. The weather may stay out of reach, since the telescope must then still be closed. */
  static async open(client: IndiClient, settings: IndiSettings, telescope: TelescopeSettings): Promise<Observatory> {
    const rig = await findRig(client, settings);
    const { weather, ...others } = rig;
    const reading = weather && Promise.allSettled([connectDevice(weather).then(() => weather.refresh())]);
    for (const device of Object.values(others)) if (device) await connectDevice(device);
    await reading;
    return new Observatory(client, rig, instrumentOf(rig, telescope), settings);
  }

  get isSecure(): boolean {
    return this.rig.mount.isParked && (this.rig.dome?.isClosed ?? true);
  }

  get weather(): Weather {
    return this.rig.weather?.read(this.settings.weatherMaxAge) ?? NO_WEATHER;
  }

  get foulWeather(): string | undefined {
    const { state, alerts } = this.weather;
    if (state === 'alert') return `there is a weather alert${alerts.length ? ` (${alerts.join(', ')})` : ''}`;
    if (state === 'stale') return this.rig.weather ? 'there is no fresh weather reading' : 'it has no weather device';
    return undefined;
  }

  get isShuttingDown(): boolean {
    return this.rig.watchdog?.isShuttingDown ?? false;
  }

  /** Why it must not be open now. */
  get hazard(): string | undefined {
    if (this.foulWeather) return this.foulWeather;
    if (this.isShuttingDown) return 'its watchdog is shutting it down';
    return skyAt(this.instrument.site, Date.now()).sunAltitude > LIGHTS.flat.highest ? 'it is daylight' : undefined;
  }

  /** Why its devices must be looked for again. */
  get upset(): string | undefined {
    const { weather, ...others } = this.rig;
    const gone = Object.values(others).find((device) => device && !device.isConnected);
    const late = (['dome', 'weather', 'watchdog'] as const).find(
      (part) => !this.rig[part] && candidates(this.client, part).length,
    );
    return gone ? `${gone.name} was disconnected.` : late && `A ${late} device has appeared.`;
  }

  /** To be called every second or so. */
  attend(): void {
    const { weather, watchdog } = this.rig;
    watchdog?.feed(this.settings.watchdogAfter);
    weather?.keepFresh(this.settings.weatherMaxAge / READINGS_PER_MAX_AGE);
  }

  async hook(
    hook: Hook,
    signal: AbortSignal,
    variables: Record<string, string | number | undefined> = {},
  ): Promise<string> {
    const { hooks, host, port } = this.settings;
    const script = hooks[hook];
    return script ? runHook(hook, script, { INDI_HOST: host, INDI_PORT: port, ...variables }, signal) : '';
  }

  async armWatchdog(): Promise<void> {
    const { watchdog, mount, dome } = this.rig;
    await watchdog?.arm(this.settings.watchdogAfter, mount.name, dome);
  }

  /** Ends the exposure and all motion. One device's failure does not spare another. */
  rest(): Promise<void> {
    return all([this.rig.camera.abort(), this.rig.mount.rest()]);
  }

  /** Aborts, parks and closes. It throws unless the devices confirm that. */
  async secure(): Promise<void> {
    const { camera, mount, dome, watchdog } = this.rig;
    // A camera that does not answer is no danger.
    void Promise.allSettled([camera.abort()]);
    await parkAndClose(mount, dome);
    await Promise.allSettled([watchdog?.disarm()]);
  }

  /** Begins `secure` without waiting for its end. Not for a roof, which must wait for the mount. */
  async beginToSecure(): Promise<void> {
    const { camera, mount, dome } = this.rig;
    camera.send('CCD_ABORT_EXPOSURE', { ABORT: true });
    if (!mount.isOn('TELESCOPE_PARK', 'PARK')) {
      mount.send('TELESCOPE_ABORT_MOTION', { ABORT: true });
      mount.send('TELESCOPE_PARK', { PARK: true });
    }
    dome?.send('DOME_SHUTTER', { SHUTTER_CLOSE: true });
    await mount.until(() => mount.isOn('TELESCOPE_PARK', 'PARK'), { failure: 'did not begin to park', seconds: 2 });
  }
}

function parkAndClose(mount: Mount, dome: Dome | undefined): Promise<void> {
  // A mount that does not stop may still park.
  const parking = Promise.allSettled([mount.rest()]).then(() => mount.park());
  return all([parking, dome?.clearsTheMount ? dome.close() : parking.then(() => dome?.close())]);
}

/** Parks and closes a telescope that cannot be used, as far as the devices that are left allow. */
export async function rescue(client: IndiClient, settings: IndiSettings): Promise<void> {
  const nameOf = (part: 'mount' | 'dome'): string | undefined =>
    settings[part] ?? findDevice(client, settings, part, Device)?.name;
  const domeName = nameOf('dome');
  const mount = new Mount(client, nameOf('mount') ?? 'The mount');
  const dome = domeName ? new Dome(client, domeName) : undefined;
  await Promise.allSettled([mount, dome].map((device) => device?.property('CONNECTION') && connectDevice(device)));
  await parkAndClose(mount, dome);
}

/** Waits for every one, also after a failure. */
export async function all(tasks: (Promise<unknown> | undefined)[]): Promise<void> {
  const results = await Promise.allSettled(tasks);
  const [first, ...others] = new Set<unknown>(results.flatMap((one) => (one.status === 'rejected' ? one.reason : [])));
  if (others.length) throw new Error([first, ...others].map(messageOf).join(' '));
  if (first) throw first;
}
