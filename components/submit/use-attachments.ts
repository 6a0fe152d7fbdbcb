import { useCallback, useState } from 'react';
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
  remove(attachment: Attachment): void;
}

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

  const remove = useCallback(({ name, control }: Attachment): void => {
    control?.abort();
    setList((old) => old.filter((item) => item.name !== name));
  }, []);

  function add(picked: PickedFile[]): void {
    if (picked.length > LIMITS.inputFiles) {
      toastError({ message: `A job takes at most ${LIMITS.inputFiles} files: pack them in an archive.` });
      return;
    }
    const changes = new Map<Attachment['control'], Partial<Attachment>>();
    const show = (): void => {
      const shown = new Map(changes);
      changes.clear();
      if (!shown.size) return;
      setList((old) => old.map((item) => (shown.has(item.control) ? { ...item, ...shown.get(item.control) } : item)));
    };

    const added = new Map<string, Attachment>();
    const sendings = grouped(picked).map(([name, files]) => {
      const control = new AbortController();
      const bytes = sum(files, ({ file }) => file.size);
      added.set(name, { name, control, fileCount: files.length, bytes, sentBytes: 0 });
      return send(files, control, (change) => changes.set(control, { ...changes.get(control), ...change }));
    });
    for (const { name, control } of list) if (added.has(name)) control?.abort();
    setList((old) => [...old.filter(({ name }) => !added.has(name)), ...added.values()]);

    const timer = setInterval(show, PROGRESS_MILLISECONDS);
    void Promise.all(sendings).then(() => {
      clearInterval(timer);
      show();
    });
  }

  const names = list.length ? list.map(({ name }) => name) : undefined;
  const inputs = list.flatMap(({ files }) => files ?? []);
  const missing = missingInputs(
    wanted,
    inputs.map(({ path }) => path),
  );
  return { list, names, inputs, missing, obstacle: obstacleOf(list, missing), add, remove };
}

/** Reports its progress and its end, good or bad, through `update`. */
async function send(
  picked: PickedFile[],
  control: AbortController,
  update: (change: Partial<Attachment>) => void,
): Promise<void> {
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
    update({ files: await Promise.all(picked.map(sendFile)) });
  } catch (error) {
    control.abort();
    update({ error: messageOf(error) });
  }
}

function obstacleOf(list: Attachment[], [missing]: string[]): string | undefined {
  const unsent = list.find(({ files }) => !files);
  if (unsent) return unsent.error ? `Add ${unsent.name} again, or remove it` : `Uploading ${unsent.name}`;
  return missing && `Add or remove the input ${missing}`;
}
