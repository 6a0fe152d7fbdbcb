import type { StoredFile } from '@/server/model/job';

type Stored = Pick<StoredFile, 'hash' | 'size'>;

const RETRY_MILLISECONDS = 5000;

/** The server cannot take the file now, as when its disk is low. */
class Paused extends Error {}

/** Waits out a pause, and tells its reason meanwhile. */
export async function upload(
  file: File,
  onProgress: (bytes: number, pause?: string) => void,
  signal: AbortSignal,
): Promise<Stored> {
  for (;;) {
    try {
      return await send(file, onProgress, signal);
    } catch (error) {
      if (!(error instanceof Paused)) throw error;
      onProgress(0, error.message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}

/** With XMLHttpRequest, since fetch reports no progress. */
function send(file: File, onProgress: (bytes: number) => void, signal: AbortSignal): Promise<Stored> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open('POST', '/api/uploads');
    request.setRequestHeader('Content-Type', 'application/octet-stream');
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => {
      const { status, response } = request;
      if (status >= 200 && status < 300) resolve(response);
      else reject(new (status === 503 ? Paused : Error)(response?.message ?? 'the upload was interrupted'));
    };
    signal.addEventListener('abort', () => request.abort());
    request.send(file);
  });
}
