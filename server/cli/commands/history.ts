import { pipeline } from 'node:stream/promises';
import { contentOf, send } from '../client';
import { moment } from './accounting';

export async function history({ from, to }: { from?: string; to?: string }): Promise<void> {
  const period = `from=${from ? moment(from, '--from') : 0}&to=${to ? moment(to, '--to') : Date.now()}`;
  await pipeline(contentOf(await send(`/api/history.swf?${period}`)), process.stdout);
}
