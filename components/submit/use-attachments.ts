import pLimit from 'p-limit';
import { useState } from 'react';
import { messageOf } from '@/server/model/errors';
import type { StoredFile } from '@/server/model/job';
import { LIMITS } from '@/server/model/limits';
import { groupBy, sum } from '@/server/model/lists';
import { toastError } from '../ui/notice';
import { missingInputs } from './import-job';
import type { PickedFile } from './picked-files';
import { upload } from './upload';

/** A file, or a folder with all that it holds. */
export interface Attachment {
  name: string;
  fileCount: number;
  bytes: number;
  sentBytes: number;
  /** Set once all of it is on the server. */
  files?: StoredFile[];
  error?: string;
  /** Why the server does not take it yet. */
  pause?: string;
  control?: AbortController;
}

export interface Attachments {
  list: Attachment[];
  /** As a job's `inputs` names them. */
  names: string[] | undefined;
  /** Those that are on the server. */
  inputs: StoredFile[];
  /** Wanted, and not attached yet. */
  missing: string[];
  /** What keeps them from being complete. */
  obstacle: string | undefined;
  add(picked: PickedFile[]): void;
  remove(name: string): void;
}

const inTurn = pLimit(3);
/** Showing progress draws the whole form again, which takes longer than a small file's upload. */
const PROGRESS_MILLISECONDS = 250;

/** By the first part of the path, which ends in a slash for a folder. */
function grouped<Item extends { path: string }>(items: Item[]): [name: string, items: Item[]][] {
  return [...groupBy(items, ({ path }) => path.slice(0, path.indexOf('/') + 1) || path)];
}

/** Uploads start at once, so that they are done by the time the form is. `wanted` are the inputs that a file names. */
export function useAttachments(stored: StoredFile[], wanted: string[] = []): Attachments {
  const [list, setList] = useState<Attachment[]>(() =>
    grouped(stored).map(([name, files]) => {
      const bytes = sum(files, ({ size }) => size);
      return { name, files, fileCount: files.length, bytes, sentBytes: bytes };
    }),
  );

  function remove(name: string): void {
    list.find((item) => item.name === name)?.control?.abort();
    setList((old) => old.filter((item) => item.name !== name));
  }

  async function send(name: string, picked: PickedFile[]): Promise<void> {
    const control = new AbortController();
    const update = (change: Partial<Attachment>): void =>
      setList((old) => old.map((item) => (item.control === control ? { ...item, ...change } : item)));
    remove(name);
    setList((old) => [
      ...old,
      { name, control, fileCount: picked.length, bytes: sum(picked, ({ file }) => file.size), sentBytes: 0 },
    ]);

    let sentBytes = 0;
    let shown: { at: number; pause?: string } = { at: 0 };
    async function sendFile({ path, file }: PickedFile): Promise<StoredFile> {
      let counted = 0;
      const onProgress = (bytes: number, pause?: string): void => {
        sentBytes += bytes - counted;
        counted = bytes;
        if (pause === shown.pause && Date.now() < shown.at + PROGRESS_MILLISECONDS) return;
        shown = { at: Date.now(), pause };
        update({ sentBytes, pause });
      };
      const { hash, size } = await upload(file, onProgress, control.signal);
      // Browsers do not tell a file's mode.
      const start = await file.slice(0, 4).text();
      return { path, hash, size, executable: start.startsWith('#!') || start === '\x7fELF' };
    }

    try {
      update({ files: await inTurn.map(picked, sendFile) });
    } catch (error) {
      control.abort();
      update({ error: messageOf(error) });
    }
  }

  function add(picked: PickedFile[]): void {
    if (picked.length > LIMITS.inputFiles) {
      toastError({ message: `A job takes at most ${LIMITS.inputFiles} files: pack them in an archive.` });
      return;
    }
    for (const [name, files] of grouped(picked)) void send(name, files);
  }

  const names = list.length ? list.map(({ name }) => name) : undefined;
  const inputs = list.flatMap(({ files }) => files ?? []);
  const missing = missingInputs(
    wanted,
    inputs.map(({ path }) => path),
  );
  return { list, names, inputs, missing, obstacle: obstacleOf(list, missing), add, remove };
}

function obstacleOf(list: Attachment[], [missing]: string[]): string | undefined {
  const unsent = list.find(({ files }) => !files);
  if (unsent) return unsent.error ? `Add ${unsent.name} again, or remove it` : `Uploading ${unsent.name}`;
  return missing && `Add or remove the input ${missing}`;
}
