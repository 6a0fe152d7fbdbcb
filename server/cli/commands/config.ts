import { stringify } from 'yaml';
import { partFile } from '../../model/configuration/merge';
import { SECTION_NAMES } from '../../model/configuration/schema';
import { readDocument } from '../../model/document';
import { invalid } from '../../model/errors';
import type { Reconfigured } from '../../model/sharing-views';
import { api } from '../client';
import { readUserFile } from '../files';
import { type JsonOption, localTime, print, table, tell } from '../output';
import { readPages } from '../pages';
import { located } from '../problems';

const PAGE_ROWS = 200;
const LONGEST_CELL = 200;

export async function exportFile({ json }: JsonOption): Promise<void> {
  const file = await api.config.export.query();
  process.stdout.write(json ? `${JSON.stringify(file)}\n` : stringify(file, { lineWidth: 0 }));
}

export async function importFile(
  file: string,
  options: JsonOption & { replace?: boolean; dryRun?: boolean },
): Promise<void> {
  const { written: config, locate } = readDocument(partFile, await readUserFile(file), file);
  const { replace, dryRun } = options;
  report(await located(locate, () => api.config.import.mutate({ config, replace, dryRun })), options);
}

export async function remove(list: string, name: string, options: JsonOption): Promise<void> {
  const section = SECTION_NAMES.find((candidate) => [list, `${list}s`].includes(candidate));
  if (!section) throw invalid('', `"${list}" is not one of ${SECTION_NAMES.join(', ')}.`);
  report(await api.config.remove.mutate({ section, name }), options);
}

function report(result: Reconfigured, options: JsonOption & { dryRun?: boolean }): void {
  print(options, result, ({ changes }) => changes.join('\n') || 'Nothing changed.');
  if (options.dryRun) tell('This was a dry run: nothing was stored.');
  else if (!result.applied) tell('The engine is away, and will read this on its return.');
}

export async function audit(options: JsonOption & { limit: number }): Promise<void> {
  const limit = Math.min(options.limit, PAGE_ROWS);
  const { rows, hasMore } = await readPages((cursor) => api.audit.list.query({ cursor, limit }), options.limit);
  print(options, rows, () =>
    table([
      ['TIME', 'BY', 'ACTION', 'DETAILS'],
      ...rows.map(({ at, by, action, details, error }) => [
        localTime(at),
        by,
        action,
        (error ? `Refused: ${error}` : details).slice(0, LONGEST_CELL),
      ]),
    ]),
  );
  if (hasMore) tell('There are more: raise --limit.');
}
