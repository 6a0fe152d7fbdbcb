import type { z } from 'zod';
import * as field from '../model/fields';
import type { OutputFile, Page } from '../model/views';
import { type FileKey, type ResultFile, resultFiles } from '../store/attempts';
import type { Database } from '../store/database';
import type { Content } from '../store/file-store';

const PAGE_FILES = 1000;

export const outputCursor: z.ZodType<string, field.Scalar> = field
  .text()
  .refine((text) => /^\d{1,9}:(log|output):/.test(text), 'is not a cursor of this list');

/** The files of an array lie in a folder for each index, and those of a workflow in one for each task. Logs are named ID.stdout and ID.stderr. */
export async function outputPage(db: Database, id: string, logs: boolean, cursor?: string): Promise<Page<OutputFile>> {
  const files = await resultFiles(db, { id, logs, after: cursor ? keyOf(cursor) : undefined, limit: PAGE_FILES });
  return {
    rows: files.map((file) => toOutput(file, id)),
    nextCursor: files.length === PAGE_FILES ? (files.at(-1)?.key.join(':') ?? null) : null,
  };
}

export async function* allOutputs(db: Database, id: string, logs: boolean): AsyncGenerator<OutputFile & Content> {
  let files: ResultFile[] = [];
  do {
    files = await resultFiles(db, { id, logs, after: files.at(-1)?.key, limit: PAGE_FILES });
    yield* files.map((file) => ({ ...toOutput(file, id), content: file.content }));
  } while (files.length === PAGE_FILES);
}

function keyOf(cursor: string): FileKey {
  const [position, role = '', ...path] = cursor.split(':');
  return [Number(position), role, path.join(':')];
}

function toOutput({ job, role, path, hash, size, executable }: ResultFile, id: string): OutputFile {
  const folder = job === id ? '' : `${job.slice(id.length + 1).replace('.', '/')}/`;
  const place =
    role === 'log'
      ? { path: `${folder}${job}.${path}`, url: `/api/jobs/${job}/logs/${path}` }
      : { path: folder + path, url: `/api/jobs/${job}/output?${new URLSearchParams({ path })}` };
  return { job, ...place, hash, size, executable };
}
