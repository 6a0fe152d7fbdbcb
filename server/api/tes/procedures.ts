import { Readable } from 'node:stream';
import { z } from 'zod';
import * as field from '../../model/fields';
import { jobId } from '../../model/ids';
import type { StoredFile } from '../../model/job';
import { inputFiles } from '../../model/job-file';
import { TES_STATES, TES_VIEWS, type TesInput, type TesRecord, tesTask } from '../../model/tes';
import type { JobRow, Viewer } from '../../model/views';
import { jobRows } from '../../store/job-rows';
import { tesRecord, tesRecordsBefore } from '../../store/tes';
import { addUpload } from '../../store/uploads';
import { jobOfTask } from '../../translators/tes/job';
import { outside } from '../../translators/tes/places';
import { stateOf } from '../../translators/tes/report';
import { requireOwnJobs } from '../auth/permissions';
import { notFound } from '../errors';
import * as inputs from '../inputs';
import { jobControl } from '../routers/job-control';
import { statusOf } from '../routers/job-queue';
import { submit } from '../submitting';
import { type Context, router, submitProcedure, userProcedure } from '../trpc';
import { type TaskView, taskView } from './views';

const PAGE_TASKS = 256;
const LARGEST_PAGE = 2047;

type Caller = Context & { viewer: Viewer };

const view = z.string().toUpperCase().pipe(z.enum(TES_VIEWS)).default('MINIMAL');

const listInput = z.object({
  view,
  name_prefix: field.text().default(''),
  state: z.string().toUpperCase().pipe(z.enum(TES_STATES)).optional(),
  tags: z.array(z.tuple([z.string(), z.string()])),
  page_size: field.wholeNumber(0, LARGEST_PAGE).optional(),
  page_token: field.matching(/^\d{1,9}$/, 'a token of this list').optional(),
});

export const tesRouter = router({
  create: submitProcedure
    .input(z.object({ task: z.unknown(), idempotencyKey: inputs.name.optional() }))
    .mutation(async ({ ctx, input }): Promise<{ id: string }> => {
      const { task, spec, warnings } = jobOfTask(field.validate(tesTask, input.task));
      const { kept, files } = await storeContents(ctx, task.inputs ?? []);
      const tes = { task: { ...task, inputs: task.inputs && kept }, warnings };
      // A task whose image no resource could run is refused.
      const { id } = await submit(ctx, { spec, inputs: files }, { ...input, tes, requireRunnable: true });
      return { id };
    }),

  get: userProcedure.input(z.object({ id: z.string(), view })).query(async ({ ctx, input }): Promise<TaskView> => {
    const record = /^[1-9]\d{0,8}$/.test(input.id) && (await tesRecord(ctx.db, Number(input.id)));
    if (!record) throw notFound(`There is no task ${input.id}.`);
    await requireOwnJobs(ctx.db, ctx.viewer, [input.id]);
    return taskView(ctx, await statusOf(ctx.db, ctx.viewer, input.id), record, input.view);
  }),

  list: userProcedure
    .input(listInput)
    .query(async ({ ctx, input }): Promise<{ tasks: TaskView[]; next_page_token?: string }> => {
      const tasks: TaskView[] = [];
      for await (const [row, record] of matching(ctx, input)) {
        if (tasks.length === (input.page_size || PAGE_TASKS)) return { tasks, next_page_token: tasks.at(-1)?.id };
        tasks.push(await taskView(ctx, row, record, input.view));
      }
      return { tasks };
    }),

  cancel: jobControl.cancel,
});

async function storeContents(
  { db, files: store, viewer }: Caller,
  given: TesInput[],
): Promise<{ kept: TesInput[]; files: StoredFile[] }> {
  const kept: TesInput[] = [];
  const files: StoredFile[] = [];
  for (const input of given) {
    const file = input.content === undefined ? undefined : await store.save(Readable.from([input.content]));
    if (file) {
      await addUpload(db, viewer.id, file);
      files.push({ ...file, path: outside(input.path), executable: true });
    }
    kept.push({ ...input, content: file?.hash });
  }
  return { kept, files: field.validate(z.object({ inputs: inputFiles }), { inputs: files }).inputs };
}

/** The caller's own tasks, the latest first. */
async function* matching(
  { db, viewer }: Caller,
  { name_prefix, state, tags, page_token }: z.output<typeof listInput>,
): AsyncGenerator<[JobRow, TesRecord]> {
  let before = page_token ? Number(page_token) : undefined;
  do {
    const records = await tesRecordsBefore(db, viewer.id, before, PAGE_TASKS);
    const wanted = records.filter(({ task }) => {
      const own = new Map(Object.entries(task.tags ?? {}));
      const isTagged = tags.every(([key, value]) => (value ? own.get(key) === value : own.has(key)));
      return isTagged && (task.name ?? '').startsWith(name_prefix);
    });
    const byId = new Map(wanted.map((record) => [jobId(record.id), record]));
    for (const row of await jobRows(db, [...byId.keys()])) {
      const record = byId.get(row.id);
      if (record && (!state || stateOf(row) === state)) yield [row, record];
    }
    before = records[PAGE_TASKS - 1]?.id;
  } while (before);
}
