import type { JobState } from '../../model/states';
import { formatDuration } from '../../model/units';
import type { JobRow } from '../../model/views';
import { api } from '../client';
import { stateText } from '../job-text';
import { type Cell, type JsonOption, localTime, print, table, tell } from '../output';
import { readPages } from '../pages';

const SCREENFUL = 50;
const PAGE_ROWS = 200;
/** One would widen every row. */
const LONG_NAME = /^(.{47}).{2,}/su;

interface Options extends JsonOption {
  state?: JobState[];
  mine?: boolean;
  resource?: string;
  search?: string;
  limit?: number;
}

export async function list(array: string | undefined, options: Options): Promise<void> {
  const { state: states, mine, resource, search, json, limit = json ? undefined : SCREENFUL } = options;
  const filter = { array, states, mine, resource, search, order: array ? ('asc' as const) : undefined };
  const { rows, hasMore } = await readPages(
    (cursor) => api.jobs.list.query({ ...filter, cursor, limit: Math.min(limit ?? PAGE_ROWS, PAGE_ROWS) }),
    limit,
  );
  print(options, rows, () =>
    table([['ID', 'NAME', 'OWNER', 'STATE', 'RESOURCE', 'SUBMITTED', 'RAN'], ...rows.map(cells)]),
  );
  if (hasMore) tell('There are more: raise --limit.');
}

function cells(job: JobRow): Cell[] {
  const ran = job.startedAt && formatDuration(((job.endedAt ?? Date.now()) - job.startedAt) / 1000);
  const name = job.name.replace(LONG_NAME, '$1…');
  return [job.id, name, job.owner.name, stateText(job), job.resource, localTime(job.submittedAt), ran];
}
