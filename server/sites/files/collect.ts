import type { StoredFile } from '../../model/job';
import type { Task } from '../../model/launch';
import type { Shells } from '../shell/shells';
import type { Collected, Files } from '../site';
import { Download } from './download';
import { listResults } from './listing';

export async function collect(
  shells: Shells,
  tasks: Task[],
  patterns: string[],
  files: Pick<Files, 'save' | 'limits'>,
  inputs: StoredFile[] = [],
): Promise<Map<string, Collected>> {
  const { found, remains } = await listResults(shells, tasks, patterns, inputs);
  const results = new Map<string, Collected>(
    Array.from(remains, ([{ id }, { unfit, unseen, leftovers }]) => [
      id,
      { logs: {}, outputs: [], unmatched: patterns, unfit, unseen, leftovers },
    ]),
  );
  const download = new Download(shells, files);
  await download.fetch(found);
  for (const file of found) {
    const result = results.get(file.task.id) as Collected;
    const content = await download.saves.get(file);
    if ('log' in file) {
      if (content) result.logs[file.log] = { hash: content.hash, size: content.size };
      if (download.oversize.has(file)) result.cutLog = file.log;
    } else {
      if (content) result.outputs.push({ path: file.path, ...content });
      else result.oversize ??= file.path;
      result.unmatched = result.unmatched.filter((pattern) => !file.patterns.includes(pattern));
    }
  }
  for (const { outputs } of results.values()) outputs.sort((a, b) => (a.path < b.path ? -1 : 1));
  return results;
}
