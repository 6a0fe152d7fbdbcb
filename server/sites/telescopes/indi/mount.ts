import { signedLongitude } from '../../../model/telescope';
import { type Coordinates, type Site, separation, toJ2000, toOfDate } from '../../../sky';
import { Device } from './device';

const POSITION = 'EQUATORIAL_EOD_COORD';
const MOTION_SECONDS = 300;
/** In degrees. A miss between the two is corrected once, since some mounts report no finer. */
const MISS = { slight: 10 / 3600, tolerable: 30 / 3600 };
/** A long slew ends where the target was when it began. */
const MOST_SLEWS = 4;

export class Mount extends Device {
  readonly needs: string[] = [POSITION, 'TELESCOPE_PARK', 'GEOGRAPHIC_COORD'];

  get isParked(): boolean {
    return this.hasReached('TELESCOPE_PARK', 'PARK');
  }

  get isTracking(): boolean {
    return this.property(POSITION)?.state === 'Ok';
  }

  /** J2000. The mount speaks of date, and in hours. */
  get pointing(): Coordinates {
    return toJ2000({ ra: this.number(POSITION, 'RA') * 15, dec: this.number(POSITION, 'DEC') }, Date.now());
  }

  /** Undefined for a mount that has never been told. */
  get site(): Site | undefined {
    const read = (member: string): number => this.number('GEOGRAPHIC_COORD', member) || 0;
    const site = { latitude: read('LAT'), longitude: signedLongitude(read('LONG')), elevation: read('ELEV') };
    return site.latitude || site.longitude ? site : undefined;
  }

  async locate({ latitude, longitude, elevation }: Site): Promise<void> {
    const { site } = this;
    if (site && Math.hypot(site.latitude - latitude, site.longitude - longitude) < 0.01) return;
    const values = { LAT: latitude, LONG: (longitude + 360) % 360, ELEV: elevation };
    await this.set('GEOGRAPHIC_COORD', values, { failure: 'did not take the site' });
  }

  unpark(signal: AbortSignal): Promise<void> {
    return this.choose('TELESCOPE_PARK', 'UNPARK', { failure: 'did not unpark', seconds: MOTION_SECONDS, signal });
  }

  /** `check` throws if a slew is not safe. "Ok" does not mean on target, so the coordinates decide. */
  async slew(target: Coordinates, check: () => void, signal: AbortSignal): Promise<void> {
    await this.choose('ON_COORD_SET', 'TRACK', { failure: 'did not agree to track', signal });
    const isWithin = (miss: number): boolean => this.isTracking && separation(this.pointing, target) <= miss;
    for (let slews = 0; slews < MOST_SLEWS; slews++) {
      check();
      const { ra, dec } = toOfDate(target, Date.now());
      const hasBegun = (): boolean => this.isBusy(POSITION) || isWithin(MISS.slight);
      await this.set(POSITION, { RA: ra / 15, DEC: dec }, { failure: 'did not begin to slew', signal }, hasBegun);
      await this.until(() => !this.isBusy(POSITION), {
        failure: 'did not end its slew',
        seconds: MOTION_SECONDS,
        signal,
      });
      if (isWithin(slews ? MISS.tolerable : MISS.slight)) return;
      if (!this.isTracking) throw new Error(`${this.name} broke off its slew.`);
    }
    const miss = (separation(this.pointing, target) * 60).toFixed(1);
    throw new Error(`${this.name} is ${miss} arcminutes off the target after ${MOST_SLEWS} slews.`);
  }

  /** Ends a slew and the tracking. A park goes on, since an abort would cancel it. */
  async rest(): Promise<void> {
    if (this.isOn('TELESCOPE_PARK', 'PARK')) return;
    if (this.isBusy(POSITION)) {
      await this.set('TELESCOPE_ABORT_MOTION', { ABORT: true }, { failure: 'did not stop' });
      await this.until(() => !this.isBusy(POSITION), { failure: 'did not stop' });
    }
    await this.choose('TELESCOPE_TRACK_STATE', 'TRACK_OFF', { failure: 'did not stop tracking' });
  }

  async park(): Promise<void> {
    const wait = { failure: 'did not park', seconds: MOTION_SECONDS };
    const isUnderWay = this.isOn('TELESCOPE_PARK', 'PARK') && this.isBusy('TELESCOPE_PARK');
    if (isUnderWay) await this.until(() => !this.isBusy('TELESCOPE_PARK'), wait);
    await this.choose('TELESCOPE_PARK', 'PARK', wait);
    if (!this.isParked) throw new Error(`${this.name} does not say that it is parked.`);
  }
}
