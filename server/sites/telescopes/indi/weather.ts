import type { Weather } from '../../../model/telescope-views';
import { Device } from './device';
import { readNumber } from './protocol';

export const NO_WEATHER: Weather = { state: 'stale', alerts: [], readings: [] };

export class WeatherStation extends Device {
  readonly needs: string[] = ['WEATHER_STATUS'];
  private askedAt = 0;

  /** The status is sent only when it changes, so the readings tell how fresh it is. */
  read(maxAgeSeconds: number): Weather {
    const [status, parameters] = [this.property('WEATHER_STATUS'), this.property('WEATHER_PARAMETERS')];
    if (!status) return NO_WEATHER;
    const at = (parameters ?? status).updatedAt;
    const isFresh = at && Date.now() - at <= maxAgeSeconds * 1000 && parameters?.state !== 'Alert';
    return {
      state: status.state === 'Alert' ? 'alert' : isFresh && status.state !== 'Idle' ? 'good' : 'stale',
      at,
      alerts: [...status.members.values()].filter(({ text }) => text === 'Alert').map(({ label }) => label),
      readings: Array.from(parameters?.members.values() ?? [], ({ label, text }) => ({
        label,
        value: readNumber(text),
      })),
    };
  }

  /** Asks for a reading, unless there was one, or a request for one, in the last `seconds`. */
  keepFresh(seconds: number): void {
    const latest = Math.max(this.askedAt, this.property('WEATHER_PARAMETERS')?.updatedAt ?? 0);
    if (Date.now() - latest < seconds * 1000) return;
    this.askedAt = Date.now();
    if (this.isOn('CONNECTION', 'DISCONNECT')) this.send('CONNECTION', { CONNECT: true });
    else if (this.property('WEATHER_REFRESH')) this.send('WEATHER_REFRESH', { REFRESH: true });
  }

  /** Asks for a reading and waits for it, if the station takes requests. */
  async refresh(signal?: AbortSignal): Promise<void> {
    const parameters = this.property('WEATHER_PARAMETERS');
    if (!parameters || !this.property('WEATHER_REFRESH')) return;
    const { updates } = parameters;
    this.keepFresh(0);
    // Silence leaves the last reading, whose age then decides.
    await Promise.allSettled([this.until(() => parameters.updates > updates, { failure: 'gave no reading', signal })]);
  }
}
