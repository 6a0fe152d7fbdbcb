// A station that falls silent or fails, which the simulator never does.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { IndiClient } from './client';
import { WeatherStation } from './weather';

const vector = (tag: string, name: string, state: string, text: string) =>
  `<${tag} device="Mast" name="${name}" state="${state}"><one name="RAIN" label="Rain">${text}</one></${tag}>`;

it('takes the weather for good only on a fresh reading that succeeded, and sends nothing when stopped', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = new IndiClient({ host: '127.0.0.1', port: (server.address() as AddressInfo).port }, () => true);
  const [socket] = (await once(server, 'connection')) as [Socket];
  onTestFinished(() => {
    vi.restoreAllMocks();
    socket.destroy();
    client.close('The test is over.');
    server.close();
  });
  const station = new WeatherStation(client, 'Mast');
  const after = async (tag: string, name: string, state: string, text = '0') => {
    socket.write(vector(tag, name, state, text));
    await station.until(() => station.property(name)?.state === state, { failure: 'was not heard' });
    return station.read(60);
  };

  expect(station.read(60).state).toBe('stale');
  await after('defLightVector', 'WEATHER_STATUS', 'Ok', 'Ok');
  expect((await after('defNumberVector', 'WEATHER_PARAMETERS', 'Ok')).state).toBe('stale');
  expect((await after('setNumberVector', 'WEATHER_PARAMETERS', 'Alert')).state).toBe('stale');
  expect((await after('setNumberVector', 'WEATHER_PARAMETERS', 'Ok')).state).toBe('good');
  const later = Date.now() + 61_000;
  vi.spyOn(Date, 'now').mockReturnValueOnce(later);
  expect(station.read(60).state).toBe('stale');
  expect(await after('setLightVector', 'WEATHER_STATUS', 'Alert', 'Alert')).toMatchObject({
    state: 'alert',
    alerts: ['Rain'],
  });
  expect(() => station.send('WEATHER_REFRESH', { REFRESH: true })).toThrow('stop switch');
});
