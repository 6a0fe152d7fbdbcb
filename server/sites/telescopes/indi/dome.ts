import { Device } from './device';

const MOTION_SECONDS = 300;
const AZIMUTH = 'ABS_DOME_POSITION';
const TOLERANCE_DEGREES = 3;

/** A dome with a shutter, or a roof, which INDI opens by unparking it. */
export class Dome extends Device {
  readonly needs: string[] = ['DOME_PARK'];

  get isClosed(): boolean {
    const hasShutter = this.property('DOME_SHUTTER');
    return hasShutter ? this.hasReached('DOME_SHUTTER', 'SHUTTER_CLOSE') : this.hasReached('DOME_PARK', 'PARK');
  }

  /** A roof, unlike a dome, may strike a telescope that is not parked. */
  get clearsTheMount(): boolean {
    return this.property(AZIMUTH) !== undefined && this.property('DOME_SHUTTER') !== undefined;
  }

  async open(signal: AbortSignal): Promise<void> {
    const wait = { failure: 'did not open', seconds: MOTION_SECONDS, signal };
    await this.choose('DOME_PARK', 'UNPARK', wait);
    await this.choose('DOME_SHUTTER', 'SHUTTER_OPEN', wait);
  }

  async close(): Promise<void> {
    const wait = { failure: 'did not close', seconds: MOTION_SECONDS };
    if (this.isOn('DOME_PARK', 'UNPARK') && this.isBusy('DOME_PARK')) {
      await this.set('DOME_ABORT_MOTION', { ABORT: true }, { failure: 'did not stop' });
    }
    await this.choose('DOME_SHUTTER', 'SHUTTER_CLOSE', wait);
    if (!this.clearsTheMount) await this.choose('DOME_PARK', 'PARK', wait);
    if (!this.isClosed) throw new Error(`${this.name} does not say that it is closed.`);
  }

  /** A dome that follows the mount by itself is only waited for. */
  async face(azimuth: number, signal: AbortSignal): Promise<void> {
    if (!this.property(AZIMUTH)) return;
    const wait = { failure: 'did not turn', seconds: MOTION_SECONDS, signal };
    await this.until(() => !this.isBusy(AZIMUTH), wait);
    const miss = Math.abs(((this.number(AZIMUTH, 'DOME_ABSOLUTE_POSITION') - azimuth + 540) % 360) - 180);
    if (miss <= TOLERANCE_DEGREES || this.isOn('DOME_AUTOSYNC', 'DOME_AUTOSYNC_ENABLE')) return;
    await this.set(AZIMUTH, { DOME_ABSOLUTE_POSITION: azimuth }, wait);
  }
}
