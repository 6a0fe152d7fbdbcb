// Carries documents to an observatory that schedules for itself, and its replies and images back. It goes only where
// the registry says, never where a document does.

import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, open, readdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import { messageOf } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { isUrl } from '../../model/origins';
import type { RtmlSettings } from '../../model/telescope';
import { gather } from '../shell/frames';

const REPLY_MILLISECONDS = 30_000;
const IMAGE_MILLISECONDS = 30 * 60_000;

export interface Letter {
  /** Its file, or the request that it was fetched for. */
  source: string;
  bytes: Buffer;
  /** Takes it out of the way, once what it says is on record. */
  file(): Promise<void>;
}

/** The observatory has the document, and will not take it. */
export class Refused extends Error {}
/** The document certainly did not arrive. */
export class Undelivered extends Error {}

const document = (content: Readable): Promise<Buffer> => gather(content, LIMITS.documentBytes);

const bodyOf = ({ body }: Response): Readable => (body ? Readable.fromWeb(body as ReadableStream) : Readable.from([]));

/** Others write in the folder, and a link there could lead to any file of ours. */
async function openPlainFile(path: string): Promise<Readable> {
  const handle = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  if ((await handle.stat()).isFile()) return handle.createReadStream();
  await handle.close();
  throw new Error(`${path} is not a plain file.`);
}

export class RtmlLink {
  constructor(private readonly settings: RtmlSettings) {}

  /** As far as that can be told without sending anything. */
  async check(): Promise<void> {
    const { requests, replies, authorizationFile } = this.settings;
    for (const folder of [requests, replies]) if (!isUrl(folder)) await access(folder, constants.W_OK);
    if (authorizationFile) await access(authorizationFile, constants.R_OK);
  }

  /** That the server for requests answers at all. */
  async reach(): Promise<void> {
    const { requests } = this.settings;
    if (isUrl(requests)) await (await this.fetch(requests, REPLY_MILLISECONDS)).body?.cancel();
  }

  /** Resolves with the answer, if there is one at once. */
  async deliver(name: string, text: string): Promise<Buffer | undefined> {
    const { requests } = this.settings;
    if (isUrl(requests)) {
      const response = await this.fetch(requests, REPLY_MILLISECONDS, text);
      const answer = await document(bodyOf(response));
      if (response.ok) return answer.length ? answer : undefined;
      const Failure = [400, 422].includes(response.status) ? Refused : response.status < 500 ? Undelivered : Error;
      throw new Failure(`${requests} answered ${response.status}. ${answer.toString().slice(0, 300)}`.trim());
    }
    // Under another name until it is whole.
    const partial = join(requests, `.${randomUUID()}.part`);
    try {
      await writeFile(partial, text, { flag: 'wx', flush: true });
      await rename(partial, join(requests, name));
      return undefined;
    } catch (error) {
      throw new Undelivered(messageOf(error));
    }
  }

  /** Oldest first. A folder may also hold letters about other requests. */
  async *letters(uids: string[]): AsyncGenerator<Letter> {
    const { replies } = this.settings;
    if (!isUrl(replies)) {
      yield* this.lettersIn(replies);
      return;
    }
    for (const uid of uids) {
      const response = await this.fetch(replies.replaceAll('{uid}', encodeURIComponent(uid)), REPLY_MILLISECONDS);
      const bytes = await document(bodyOf(response));
      if (!response.ok && response.status !== 404) throw new Error(`${replies} answered ${response.status}.`);
      if (response.ok && bytes.length) yield { source: uid, bytes, file: async () => {} };
    }
  }

  async image(address: string): Promise<Readable> {
    const { replies, images } = this.settings;
    const url = isUrl(address) ? new URL(address).href : undefined;
    if (url && images.some((prefix) => url.startsWith(new URL(prefix).href))) {
      const response = await this.fetch(url, IMAGE_MILLISECONDS);
      if (response.ok) return bodyOf(response);
      await response.body?.cancel();
      throw new Error(`${url} answered ${response.status}.`);
    }
    if (url || isUrl(replies)) throw new Error(`${address} is not below any URL in the telescope's rtml.images.`);
    return openPlainFile(join(replies, basename(address)));
  }

  private async *lettersIn(folder: string): AsyncGenerator<Letter> {
    const files: { name: string; at: number }[] = [];
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      if (!entry.isFile() || !/^[^.].*\.(rt|x)ml$/i.test(entry.name)) continue;
      const { mtimeMs, size } = await stat(join(folder, entry.name));
      if (size <= LIMITS.documentBytes) files.push({ name: entry.name, at: mtimeMs });
    }
    for (const { name } of files.sort((a, b) => a.at - b.at || a.name.localeCompare(b.name))) {
      const path = join(folder, name);
      const file = async (): Promise<void> => {
        await mkdir(join(folder, 'read'), { recursive: true });
        await rename(path, join(folder, 'read', `${Date.now()}-${name}`));
      };
      yield { source: name, bytes: await document(await openPlainFile(path)), file };
    }
  }

  private async fetch(url: string, milliseconds: number, body?: string): Promise<Response> {
    const { authorizationFile, requests, replies } = this.settings;
    const { origin } = new URL(url);
    const isOwn = [requests, replies].some((own) => isUrl(own) && new URL(own).origin === origin);
    const headers = new Headers(body ? { 'content-type': 'application/xml' } : {});
    if (authorizationFile && isOwn) headers.set('authorization', (await readFile(authorizationFile, 'utf8')).trim());
    const options = { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' } as const;
    return fetch(url, { ...options, signal: AbortSignal.timeout(milliseconds) }).catch((error: Error) => {
      const { code = messageOf(error) } = (error.cause ?? {}) as NodeJS.ErrnoException;
      throw new (['ECONNREFUSED', 'ENOTFOUND'].includes(code) ? Undelivered : Error)(`${origin}: ${code}.`);
    });
  }
}
