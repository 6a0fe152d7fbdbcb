import { resolve } from 'node:path';
import { sum } from '../../model/lists';
import { isFinal } from '../../model/states';
import { counted, formatSize } from '../../model/units';
import { api, contentOf, send } from '../client';
import { type JsonOption, print, tell } from '../output';
import { readPages } from '../pages';
import { withProgress } from '../progress';
import { unpack } from '../unpack';

export async function fetchOutputs(id: string, into: string, options: JsonOption & { logs?: boolean }): Promise<void> {
  const { logs = false } = options;
  const job = await api.jobs.status.query({ id });
  const { rows } = await readPages((cursor) => api.jobs.outputs.query({ id, cursor, logs }));
  if (!isFinal(job.state)) {
    if (!rows.length) throw new Error(`${id} is ${job.state}, and has no outputs yet.`);
    tell(`${id} is still ${job.state}: fetching what there is so far.`);
  } else if (!rows.length) {
    tell(await whyNothing(id));
  }

  const directory = resolve(into);
  const bytes = sum(rows, ({ size }) => size);
  const files = await withProgress('Fetching', bytes, async (counter) => {
    const response = await send(`/api/jobs/${job.id}/archive${logs ? '?logs=true' : ''}`);
    return unpack(contentOf(response), directory, counter);
  });
  print(
    options,
    { id, directory, files },
    () => `Fetched ${counted(files.length, 'file')} (${formatSize(bytes)}) into ${into}`,
  );
}

async function whyNothing(id: string): Promise<string> {
  const spec = (await api.jobs.get.query({ id })).definition?.spec;
  if (spec?.workdir) return `The files of ${id} stay on its resource, in ${spec.workdir}.`;
  return `${id} left no file that its "outputs" name. To fetch its standard output and error, add --logs.`;
}
