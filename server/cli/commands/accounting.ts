import { pipeline } from 'node:stream/promises';
import { localTimeZone, parseMoment } from '../../model/calendar';
import { invalid, messageOf } from '../../model/errors';
import { type Report, usedFraction } from '../../model/sharing-views';
import { api, contentOf, send } from '../client';
import { type JsonOption, print, table } from '../output';

const DEFAULT_MILLISECONDS = 30 * 86_400_000;

interface Options extends JsonOption {
  by: Report;
  from?: string;
  to?: string;
  csv?: boolean;
}

export function moment(text: string, flag: '--from' | '--to'): number {
  try {
    return parseMoment(text, localTimeZone(), flag === '--to' ? 'end' : 'start');
  } catch (error) {
    throw invalid(flag, messageOf(error));
  }
}

export async function accounting(options: Options): Promise<void> {
  const { by, csv, json } = options;
  const to = options.to ? moment(options.to, '--to') : Date.now();
  const from = options.from ? moment(options.from, '--from') : Math.max(0, to - DEFAULT_MILLISECONDS);
  if (csv && json) throw invalid('', 'Give --csv or --json, not both.');
  if (csv) return pipeline(contentOf(await send(`/api/accounting.csv?by=${by}&from=${from}&to=${to}`)), process.stdout);
  if (by === 'attempt' || by === 'share') throw invalid('--by', `${by} needs --csv`);

  print(options, await api.accounting.usage.query({ by, from, to }), (rows) =>
    table([
      [by.toUpperCase(), 'ATTEMPTS', 'CPU HOURS', 'GPU HOURS', 'TIME USED', 'MEMORY USED'],
      ...rows.map((row) => [
        row.name || '(none)',
        row.attempts,
        row.cpuHours.toFixed(2),
        row.gpuHours.toFixed(2),
        usedFraction(row.usedHours, row.requestedHours),
        usedFraction(row.usedMemoryBytes, row.requestedMemoryBytes),
      ]),
    ]),
  );
}
