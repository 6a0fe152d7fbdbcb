import pLimit from 'p-limit';
import { useState } from 'react';
import { messageOf } from '@/server/model/errors';
import type { StoredFile } from '@/server/model/job';
import { LIMITS } from '@/server/model/limits';
import { toastError } from '../ui/notice';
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
  add(picked: PickedFile[]): void;
  remove(name: string): void;
}

const inTurn = pLimit(3);
const totalOf = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size, 0);

/** By the first part of the path, which ends in a slash for a folder. */
function grouped<Item extends { path: string }>(items: Item[]): [name: string, items: Item[]][] {
  return [...Map.groupBy(items, ({ path }) => path.slice(0, path.indexOf('/') + 1) || path)];
}

/** Uploads start at once, so that they are done by the time the form is. */
export function useAttachments(stored: StoredFile[]): Attachments {
  const [list, setList] = useState<Attachment[]>(() =>
    grouped(stored).map(([name, files]) => {
      const bytes = totalOf(files.map(({ size }) => size));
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
      { name, control, fileCount: picked.length, bytes: totalOf(picked.map(({ file }) => file.size)), sentBytes: 0 },
    ]);

    let sentBytes = 0;
    async function sendFile({ path, file }: PickedFile): Promise<StoredFile> {
      let counted = 0;
      const onProgress = (bytes: number, pause?: string): void => {
        sentBytes += bytes - counted;
        counted = bytes;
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

  return { list, add, remove };
}

/** As a job names them, as they are stored, and what keeps them from being complete. */
export function attached({ list }: Attachments): { names: string[]; inputs: StoredFile[]; obstacle?: string } {
  const unsent = list.find(({ files }) => !files);
  return {
    names: list.map(({ name }) => name),
    inputs: list.flatMap(({ files }) => files ?? []),
    obstacle: unsent && (unsent.error ? `Add ${unsent.name} again, or remove it` : `Uploading ${unsent.name}`),
  };
}
