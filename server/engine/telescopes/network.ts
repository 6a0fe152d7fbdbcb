// The telescopes together, and which of them an observation may use.
import { lackOf, type NightRequest, type NightTelescope } from '../../broker/nights';
import { admissionChecks, lightOf, requestOf, telescopeOf } from '../../broker/observing';
import type { Demand, User } from '../../broker/types';
import { mayUseLogin } from '../../model/access';
import type { Check } from '../../model/explanation';
import type { Observation } from '../../model/observation';
import type { TelescopeStation } from './station';

export class Network {
  readonly byLogin: Map<number, TelescopeStation> = new Map();
  users: Map<string, User> = new Map();

  get stations(): TelescopeStation[] {
    return [...this.byLogin.values()];
  }

  named(name: string): TelescopeStation | undefined {
    return this.stations.find((station) => station.name === name);
  }

  isShared({ login }: TelescopeStation, userId: string): boolean {
    const user = this.users.get(userId);
    return user !== undefined && mayUseLogin(user, login);
  }

  checks(demand: Demand, station: TelescopeStation): Check[] {
    const { login, record } = station;
    const offer = {
      resource: login.resource,
      instrument: record.instrument,
      isShared: this.isShared(station, demand.ownerId),
    };
    return admissionChecks(demand, this.users.get(demand.ownerId), offer, Date.now());
  }

  admits(demand: Demand, station: TelescopeStation): boolean {
    return this.checks(demand, station).every(({ ok }) => ok);
  }

  /** Flats are taken at a panel wherever one of its telescopes has a panel, and so need not wait for twilight. */
  request(id: string, demand: Demand, observation: Observation): NightRequest {
    const admitted = this.stations.filter((station) => this.admits(demand, station));
    const withPanel =
      lightOf(observation, 'sky') === 'flat' ? admitted.filter(({ settings }) => settings.flats === 'panel') : [];
    const telescopes = (withPanel.length ? withPanel : admitted).map(({ name }) => name);
    return { ...requestOf(id, observation, withPanel.length ? 'panel' : 'sky'), telescopes };
  }

  /** Whether some telescope has what it takes, whatever the sky says. */
  couldTake(demand: Demand, observation: Observation): boolean {
    const request = this.request('0', demand, observation);
    return this.telescopes([request]).some(([telescope]) => !lackOf(request, telescope));
  }

  /** Those whose site and optics are known, as if all were free. */
  telescopes(requests: NightRequest[]): (readonly [NightTelescope, TelescopeStation])[] {
    const filters = new Set(requests.flatMap((request) => request.filters));
    return this.stations.flatMap((station) => {
      const { instrument } = station.record;
      return instrument ? [[telescopeOf(station.login.resource, instrument, filters), station] as const] : [];
    });
  }
}
