// What each page asks the server for. Requests that wait for another's answer are made in turn, as on the page.
import type { RouterInputs } from '../server/api/router';
import { type Call, TRIVIAL } from './traffic';

const DAY = 86_400_000;

export interface Subjects {
  finished: string;
  queued: string;
  array: string;
}

const lastDays = (days: number): { from: number; to: number } => ({
  from: Date.now() - days * DAY,
  to: Date.now() + DAY,
});

export function pagesOf(call: Call, { finished, queued, array }: Subjects): Record<string, () => Promise<unknown>> {
  const list = (filter: Exclude<RouterInputs['jobs']['list'], void>) => call('jobs.list', filter);
  const queue = (filter: Parameters<typeof list>[0]) => async () => {
    const [{ rows }] = await Promise.all([list(filter), call('jobs.counts', {})]);
    const ids = rows.filter(({ counts }) => counts.queued).map(({ id }) => id);
    if (ids.length) await call('jobs.standings', { ids });
  };
  const job = (id: string) => async () => {
    const { isArray, counts } = await call('jobs.get', { id });
    await Promise.all([
      call('events.list', { id }),
      isArray ? list({ array: id, order: 'asc' }) : call('jobs.attempts', { id }),
      counts.queued ? call('jobs.why', { id }) : call('jobs.outputs', { id }),
    ]);
  };
  const gantt =
    (days: number, mine = false) =>
    () =>
      Promise.all([call('charts.gantt', { ...lastDays(days), mine }), call('charts.load', lastDays(days))]);
  const accounting = (days: number) => () =>
    Promise.all([
      call('accounting.usage', { ...lastDays(days), by: 'user' }),
      call('accounting.shares', lastDays(days)),
    ]);

  return {
    overview: () =>
      Promise.all([
        call('jobs.counts', { mine: true }),
        call('resources.list', undefined),
        call('logins.list', {}),
        list({ mine: true, states: ['pending', 'queued', 'waiting'], limit: 7 }),
        ...(['running', 'succeeded', 'failed', 'held'] as const).map((state) =>
          list({ mine: true, states: [state], limit: 7 }),
        ),
      ]),
    queue: queue({}),
    'queue, my failed jobs': queue({ mine: true, states: ['failed'] }),
    'queue, my queued jobs': queue({ mine: true, states: ['queued'] }),
    'queue, one resource': queue({ resource: 'cluster-1' }),
    'queue, one resource and state': queue({ resource: 'cluster-1', states: ['failed'] }),
    'queue, by end': queue({ sort: 'ended' }),
    'queue, search for the oldest job': queue({ search: `study-${finished}` }),
    'queue, search in a state that finds nothing': queue({ search: 'absent', states: ['succeeded'] }),
    'queue, search by end that finds nothing': queue({ search: 'absent', sort: 'ended' }),
    'finished job': job(finished),
    'queued job': job(queued),
    'array of 500': job(array),
    'submission form': () =>
      Promise.all([call('config.choices', undefined), call('jobs.preview', { job: TRIVIAL, scripts: true })]),
    registry: () => Promise.all([call('resources.list', { machines: false }), call('machines.list', {})]),
    resource: () =>
      Promise.all([
        call('resources.get', { name: 'local' }),
        call('nodes.running', { resource: 'local' }),
        call('nodes.history', { resource: 'cluster-1', node: 'node1' }),
      ]),
    'Gantt of a day': gantt(1),
    'Gantt of my week': gantt(7, true),
    'accounting of a week': accounting(7),
    'accounting of a month': accounting(30),
    sharing: () => Promise.all([call('config.export', undefined), call('users.people', undefined)]),
    templates: () => call('templates.list', undefined),
    'users and audit': () => Promise.all([call('users.list', undefined), call('audit.list', {})]),
  };
}
