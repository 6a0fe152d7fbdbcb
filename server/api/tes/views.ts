// A task as TES shows it. A field that a client did not send is left out, since older clients reject it.
import { text } from 'node:stream/consumers';
import type { TesRecord, TesState, TesTask, TesView } from '../../model/tes';
import { MiB } from '../../model/units';
import type { JobRow } from '../../model/views';
import { attemptsOf, resultFiles } from '../../store/attempts';
import { lines } from '../../translators/shell';
import {
  type ExecutorLog,
  type OutputLog,
  REPORT,
  readExecutors,
  readOutputs,
  stateOf,
  TAIL_BYTES,
  timeOf,
} from '../../translators/tes/report';
import type { Services } from '../services';

const LARGEST_LIST_BYTES = 8 * MiB;
const MOST_REPORT_FILES = 1000;

interface TaskLog {
  start_time?: string;
  end_time?: string;
  metadata?: Record<string, string>;
  logs: ExecutorLog[];
  outputs: OutputLog[];
  system_logs?: string[];
}

export interface TaskView extends Partial<TesTask> {
  id: string;
  state: TesState;
  creation_time?: string;
  logs?: TaskLog[];
}

export async function taskView(services: Services, row: JobRow, record: TesRecord, view: TesView): Promise<TaskView> {
  const minimal = { id: row.id, state: stateOf(row) };
  if (view === 'MINIMAL') return minimal;
  const isFull = view === 'FULL';
  const inputs = record.task.inputs?.map(async ({ content, ...same }) => ({
    type: 'FILE' as const,
    ...same,
    content: isFull && content ? await text(services.files.open(content)) : undefined,
  }));
  return {
    ...minimal,
    ...record.task,
    inputs: inputs && (await Promise.all(inputs)),
    outputs: record.task.outputs?.map((output) => ({ type: 'FILE', ...output })),
    creation_time: timeOf(row.submittedAt),
    logs: [await logOf(services, row, record, isFull)],
  };
}

/** Of the latest attempt, since clients look for the exit code in the first entry. */
async function logOf({ db, files }: Services, row: JobRow, { warnings }: TesRecord, isFull: boolean): Promise<TaskLog> {
  const attempts = await attemptsOf(db, row.id);
  const report = await resultFiles(db, { id: row.id, limit: MOST_REPORT_FILES });
  const read = async (name: string, length = TAIL_BYTES): Promise<string> => {
    const file = report.find(({ path }) => path === `${REPORT}/${name}`);
    return file ? text(files.read(file, { offset: 0, length })) : '';
  };
  const logs = readExecutors(await read('executors')).map(async (log, at) =>
    isFull ? { ...log, stdout: await read(`${at}.stdout`), stderr: await read(`${at}.stderr`) } : log,
  );
  const latest = attempts.at(-1);
  const earlier = attempts.slice(0, -1).map(({ number, outcome }) => `Attempt ${number}: ${outcome?.message}`);
  return {
    start_time: row.startedAt ? timeOf(row.startedAt) : undefined,
    end_time: row.endedAt ? timeOf(row.endedAt) : undefined,
    metadata: latest && { resource: latest.resource, ...(latest.node && { host: latest.node }) },
    logs: await Promise.all(logs),
    outputs: readOutputs(await read('outputs', LARGEST_LIST_BYTES)),
    system_logs: isFull
      ? [...warnings, ...earlier, ...lines(await read('problems')), ...(row.reason ? [row.reason] : [])]
      : undefined,
  };
}

/** Without the fields that came with version 1.1. */
export function inVersion1(task: TaskView): TaskView {
  const { backend_parameters, backend_parameters_strict, ...resources } = task.resources ?? {};
  return {
    ...task,
    inputs: task.inputs?.map(({ streamable, ...same }) => same),
    outputs: task.outputs?.map(({ path_prefix, ...same }) => same),
    executors: task.executors?.map(({ ignore_error, ...same }) => same),
    resources: task.resources && resources,
  };
}
