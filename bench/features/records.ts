// What is made of the year's history.
import { join } from 'node:path';
import { scratch } from '../../e2e/support/server';
import type { Feature, Stage, Uses } from './stage';

export const USUAL_HISTORY = 10_000;

const DAY = 86_400_000;
const lastDays = (days: number): { from: number; to: number } => ({ from: Date.now() - days * DAY, to: Date.now() });
const yearAgo = (): string => new Date(lastDays(365).from).toISOString().slice(0, 10);

const ofHistory = (name: string, prepare: (stage: Stage) => Uses | Promise<Uses>): Feature => ({
  name: `${name}, with # jobs in the year`,
  usual: USUAL_HISTORY,
  prepare,
});

async function backup(stage: Stage): Promise<string> {
  const file = join(scratch(), 'backup');
  await stage.cli(['backup', file]);
  return file;
}

export const RECORDS: Feature[] = [
  ofHistory('Search for an old job', (stage) => ({
    page: () => stage.open('/queue?search=study-1001', 'main a[href="/jobs/1001"]'),
    cli: () => stage.cli(['list', '--search', 'study-1001']),
    api: () => stage.call('jobs.list', { search: 'study-1001' }),
  })),
  ofHistory("A month's Gantt chart", (stage) => ({
    page: () => stage.open('/gantt?span=30d', 'canvas:not([width="0"])'),
    api: () => stage.call('charts.gantt', lastDays(30)),
  })),
  ofHistory("A year's accounting", (stage) => ({
    async page(start) {
      await stage.open('/accounting', '[aria-label=Use]');
      const answered = stage.page.waitForResponse(/accounting\.usage/);
      start();
      await stage.page.getByRole('radio', { name: 'Year' }).click();
      await (await answered).finished();
      await stage.shows('[aria-label=Use]');
    },
    cli: () => stage.cli(['accounting', '--from', yearAgo()]),
    api: () => stage.call('accounting.usage', { ...lastDays(365), by: 'user' }),
  })),
  ofHistory('Every attempt as CSV', (stage) => ({
    cli: () => stage.cli(['accounting', '--from', yearAgo(), '--by', 'attempt', '--csv']),
    api: () => stage.http('/api/accounting.csv?by=attempt'),
  })),
  ofHistory('The history as a trace', (stage) => ({
    cli: () => stage.cli(['history']),
    api: () => stage.http('/api/history.swf'),
  })),
  ofHistory('Doctor', (stage) => ({ cli: () => stage.cli(['doctor']) })),
  ofHistory('Back up', (stage) => ({ cli: () => backup(stage) })),
  ofHistory('Restore', async (stage) => {
    const file = await backup(stage);
    return { cli: () => stage.cli(['restore', file, '--data', join(scratch(), 'data')]) };
  }),
];
