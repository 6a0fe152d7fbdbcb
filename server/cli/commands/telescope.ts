import { formatUtc } from '../../model/calendar';
import { invalid } from '../../model/errors';
import type { TelescopeView } from '../../model/telescope-views';
import { counted, formatDuration } from '../../model/units';
import { formatDec, formatRa } from '../../sky/angles';
import { api } from '../client';
import { facts, type JsonOption, print, table } from '../output';

export async function list(options: JsonOption): Promise<void> {
  print(options, await api.telescopes.list.query(), (telescopes) => {
    const rows = telescopes.map(({ name, kind, state, weather, message }) => [
      name,
      kind,
      state,
      weather?.state,
      message,
    ]);
    const alarms = telescopes.flatMap(({ name, alarm }) => (alarm ? `ALARM at ${name}: ${alarm.message}` : []));
    return [table([['NAME', 'KIND', 'STATE', 'WEATHER', 'MESSAGE'], ...rows]), ...alarms].join('\n\n');
  });
}

export async function show(name: string, options: JsonOption): Promise<void> {
  const telescope = (await api.telescopes.list.query()).find((telescope) => telescope.name === name);
  if (!telescope) throw invalid('', `There is no telescope "${name}".`);
  print(options, telescope, describe);
}

export async function stop(name: string, options: JsonOption): Promise<void> {
  await api.telescopes.stop.mutate({ name, stopped: true });
  print(options, { name, stopped: true }, () => `${name} gets no more commands, not even to park.`);
}

export async function resume(name: string, options: JsonOption): Promise<void> {
  await api.telescopes.stop.mutate({ name, stopped: false });
  print(options, { name, stopped: false }, () => `${name} gets commands again.`);
}

export async function clearAlarm(name: string, options: JsonOption): Promise<void> {
  await api.telescopes.clearAlarm.mutate({ name });
  print(options, { name, cleared: true }, () => `Cleared the alarm of ${name}.`);
}

export async function nights(options: JsonOption): Promise<void> {
  print(options, await api.telescopes.nights.query(), ({ visits, unplaced }) => {
    const rows = visits.map(({ start, end, telescope, job, name, owner, priority, urgent, state }) => [
      ...[formatUtc(start), formatDuration((end - start) / 1000), telescope, job, name, owner],
      ...[urgent ? 'urgent' : priority, state],
    ]);
    const header = ['START', 'FOR', 'TELESCOPE', 'JOB', 'NAME', 'OWNER', 'PRIORITY', 'STATE'];
    const rest = `\n\nWithout a place in the next three nights: ${counted(unplaced.length, 'observation')}. Ask "why".`;
    return (rows.length ? table([header, ...rows]) : 'Nothing is planned.') + (unplaced.length ? rest : '');
  });
}

function describe({ name, message, alarm, instrument, limits, weather, pointing }: TelescopeView): string {
  const { site, aperture, fieldOfView, filters } = instrument ?? {};
  return facts({
    Telescope: name,
    State: message,
    ALARM: alarm?.message,
    Weather: weather && `${weather.state}${weather.at ? `, read on ${formatUtc(weather.at)}` : ''}`,
    Pointing: pointing && `${formatRa(pointing.ra)} ${formatDec(pointing.dec)}`,
    Site: site && `latitude ${site.latitude.toFixed(4)}, longitude ${site.longitude.toFixed(4)}, ${site.elevation} m`,
    Aperture: aperture && `${Number(aperture.toFixed(3))} m`,
    'Field of view': fieldOfView && `${(fieldOfView * 60).toFixed(1)} arcmin`,
    Filters: filters
      ?.map(({ name, aliases }) => (aliases.length ? `${name} (${aliases.join(', ')})` : name))
      .join(', '),
    'Lowest altitude': `${limits.minAltitude} degrees`,
    'Hour angle': limits.maxHourAngle && `within ${formatDuration(limits.maxHourAngle * 3600)}`,
  });
}
