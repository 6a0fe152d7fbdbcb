import { Device } from './device';

const BEATS_PER_PERIOD = 4;

/** INDI's watchdog parks and closes when our heartbeat stops. It is armed only while the telescope is open. */
export class Watchdog extends Device {
  readonly needs: string[] = ['WATCHDOG_HEARTBEAT', 'WATCHDOG_Trigger', 'WATCHDOG_SHUTDOWN'];
  private beatAt = 0;

  get isArmed(): boolean {
    return this.isOn('WATCHDOG_Trigger', 'TRIGGER_CLIENT');
  }

  get isShuttingDown(): boolean {
    return this.isBusy('WATCHDOG_SHUTDOWN');
  }

  async arm(seconds: number, mount: string, dome: Device | undefined): Promise<void> {
    if (this.isArmed) return;
    const wait = { failure: 'could not be armed' };
    await this.set('ACTIVE_DEVICES', { ACTIVE_TELESCOPE: mount, ...(dome && { ACTIVE_DOME: dome.name }) }, wait);
    await this.set('WATCHDOG_SHUTDOWN', { PARK_MOUNT: true, PARK_DOME: dome !== undefined }, wait);
    // Or a roof would close on a mount that is still on its way.
    await this.choose('WATCHDOG_MOUNT_POLICY', 'MOUNT_LOCKS', wait);
    await this.set('WATCHDOG_HEARTBEAT', { WATCHDOG_HEARTBEAT_VALUE: seconds }, wait);
    await this.set('WATCHDOG_Trigger', { TRIGGER_CLIENT: true }, wait, () => this.isArmed);
  }

  feed(seconds: number): void {
    if (!this.isArmed || this.isShuttingDown || Date.now() - this.beatAt < (seconds * 1000) / BEATS_PER_PERIOD) return;
    this.beatAt = Date.now();
    this.send('WATCHDOG_HEARTBEAT', { WATCHDOG_HEARTBEAT_VALUE: seconds });
  }

  async disarm(): Promise<void> {
    if (!this.isArmed) return;
    await this.set(
      'WATCHDOG_Trigger',
      { TRIGGER_CLIENT: false },
      { failure: 'could not be disarmed' },
      () => !this.isArmed,
    );
  }
}
