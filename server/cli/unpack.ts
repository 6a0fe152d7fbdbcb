import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { lstat, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PassThrough, type Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import { invalid } from '../model/errors';
import { innerPath } from '../model/paths';
import { reasonOf } from './files';

/** Writes a tar's plain files under `directory` and nowhere else, each whole or not at all. Returns their paths. */
export async function unpack(
  archive: AsyncIterable<Buffer>,
  directory: string,
  counter: () => Transform = () => new PassThrough(),
): Promise<string[]> {
  await mkdir(directory, { recursive: true }).catch((error) => {
    throw invalid(directory, `cannot be made a directory: ${reasonOf(error)}`);
  });
  const entries = extract();
  const paths: string[] = [];
  // An entry that breaks off before anyone reads it never says so.
  const broken = new AbortController();
  entries.on('error', (error) => broken.abort(error));
  const write = async (): Promise<void> => {
    for await (const entry of entries) {
      const { name, type, mode = 0 } = entry.header;
      if (type !== 'file') throw new Error(`The server sent "${name}", which is not a plain file.`);
      const path = innerPath(name);
      await makeFolders(directory, dirname(path));
      // Renaming replaces a link that has the file's name, where writing would follow it.
      const partial = join(directory, dirname(path), `.${randomUUID()}.part`);
      try {
        await pipeline(
          entry,
          counter(),
          createWriteStream(partial, { flags: 'wx', mode: mode & 0o100 ? 0o777 : 0o666 }),
          { signal: broken.signal },
        );
        await rename(partial, join(directory, path));
      } catch (error) {
        await rm(partial, { force: true });
        throw new Error(`Cannot fetch ${join(directory, path)}: ${reasonOf(broken.signal.reason ?? error)}`);
      }
      paths.push(path);
    }
  };
  const [written, read] = await Promise.allSettled([write(), pipeline(archive, entries)]);
  for (const result of [written, read]) if (result.status === 'rejected') throw result.reason;
  return paths;
}

async function makeFolders(directory: string, path: string): Promise<void> {
  let folder = directory;
  for (const name of path === '.' ? [] : path.split('/')) {
    folder = join(folder, name);
    const existing = await lstat(folder).catch(() => undefined);
    if (!existing) await mkdir(folder);
    else if (!existing.isDirectory()) throw new Error(`${folder} is in the way: it is a link or a file, not a folder.`);
  }
}
