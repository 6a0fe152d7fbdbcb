import type { StoredFile } from '@/server/model/job';

type Stored = Pick<StoredFile, 'hash' | 'size'>;

/** With XMLHttpRequest, since fetch reports no progress. */
export function upload(file: File, onProgress: (bytes: number) => void, signal: AbortSignal): Promise<Stored> {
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
      else reject(new Error(response?.message ?? 'the upload was interrupted'));
    };
    signal.addEventListener('abort', () => request.abort());
    request.send(file);
  });
}
