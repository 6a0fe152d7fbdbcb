import pLimit from 'p-limit';
import type { StoredFile } from '@/server/model/job';
import { batchesOf, UPLOADS_AT_ONCE, uploadPath } from '@/server/model/uploads';

type Stored = Pick<StoredFile, 'hash' | 'size'>;

interface Transfer {
  file: File;
  size: number;
  signal: AbortSignal;
  onProgress(bytes: number, pause?: string): void;
  resolve(stored: Stored): void;
  reject(error: unknown): void;
}

const RETRY_MILLISECONDS = 5000;

/** The server cannot take the files now, as when its disk is low. */
class Paused extends Error {}

const inTurn = pLimit(UPLOADS_AT_ONCE);
const asked: Transfer[] = [];

/** Files that are asked for together share requests. It waits out a pause, and tells its reason meanwhile. */
export function upload(file: File, onProgress: Transfer['onProgress'], signal: AbortSignal): Promise<Stored> {
  return new Promise((resolve, reject) => {
    if (!asked.length) queueMicrotask(() => inTurn.map(batchesOf(asked.splice(0)), settle));
    asked.push({ file, size: file.size, signal, onProgress, resolve, reject });
  });
}

async function settle(batch: Transfer[]): Promise<void> {
  for (const { signal, reject } of batch) if (signal.aborted) reject(signal.reason);
  const wanted = batch.filter(({ signal }) => !signal.aborted);
  if (!wanted.length) return;
  try {
    for (const [at, stored] of (await send(wanted)).entries()) wanted[at]?.resolve(stored);
  } catch (error) {
    if (error instanceof Paused) {
      for (const { onProgress } of wanted) onProgress(0, error.message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      return settle(wanted);
    }
    for (const { reject } of wanted) reject(error);
  }
}

/** With XMLHttpRequest, since fetch reports no progress. */
function send(batch: Transfer[]): Promise<Stored[]> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open('POST', uploadPath(batch));
    request.setRequestHeader('Content-Type', 'application/octet-stream');
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded }) => {
      let rest = loaded;
      for (const { size, onProgress } of batch) {
        onProgress(Math.min(size, rest));
        rest = Math.max(0, rest - size);
      }
    };
    request.onloadend = () => {
      const { status, response } = request;
      if (status >= 200 && status < 300) resolve(response);
      else reject(new (status === 503 ? Paused : Error)(response?.message ?? 'the upload was interrupted'));
    };
    const abortIfUnwanted = (): void => {
      if (batch.every(({ signal }) => signal.aborted)) request.abort();
    };
    for (const { signal } of batch) signal.addEventListener('abort', abortIfUnwanted);
    request.send(new Blob(batch.map(({ file }) => file)));
  });
}
