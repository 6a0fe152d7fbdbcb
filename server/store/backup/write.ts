import { open, opendir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';
import { HASH } from '../../model/ids';
import { FileStore } from '../file-store';
import { type Session, withSession } from '../session';
import { type Contents, DATA, FORMAT, MANIFEST, type Manifest, ROWS, SEAL, Seal } from './archive';

/** These tables and paths belong to the running servers and to the place, and a restored copy makes its own. */
const OWN_TABLES = ['migrations', 'Lease', 'Heartbeat', 'Installation'];
const OWN_PATHS = /^(gridbroker\.db.*|lock|installation|server\..*|\.served-by-.*|ssh|files\/incoming)$/;

const CHUNK_BYTES = 1024 * 1024;

class Writer {
  readonly archive = pack();
  readonly seal = new Seal();
  readonly contents: Contents = { rows: 0, files: 0 };

  add(name: string, size: number, content: AsyncIterable<Buffer> | Buffer[]): Promise<void> {
    return pipeline(this.seal.pass(name, content), this.archive.entry({ name, size, mode: 0o600 }));
  }

  addText(name: string, text: string): Promise<void> {
    return this.add(name, Buffer.byteLength(text), [Buffer.from(text)]);
  }
}

/** The database as it is at one moment, and every file that it then names. Servers may go on meanwhile. */
export async function writeBackup(url: string, directory: string, destination: Writable): Promise<Contents> {
  const writer = new Writer();
  const { archive, seal } = writer;
  const filling = new FileStore(directory).hold(async () => {
    await withSession(url, (session) => addTables(writer, session));
    for await (const path of filesIn(directory)) await addFile(writer, directory, path);
    archive.entry({ name: SEAL, mode: 0o600 }, seal.close());
    archive.finalize();
  });
  const stopped = filling.catch((error) => archive.destroy(error));
  await pipeline(archive, destination).finally(() => stopped);
  return writer.contents;
}

async function addTables(writer: Writer, session: Session): Promise<void> {
  await session.run(session.beginSnapshot);
  const applied = await session.rows<{ name: string }>('SELECT name FROM migrations ORDER BY name');
  const tables = [...(await session.tables())].filter(([name]) => !OWN_TABLES.includes(name));
  const manifest: Manifest = {
    format: FORMAT,
    migrations: applied.map(({ name }) => name),
    tables: Object.fromEntries(tables),
    counters: await session.counters(),
  };
  await writer.addText(MANIFEST, JSON.stringify(manifest));
  for (const [table, columns] of tables) {
    for await (const rows of session.read(table, columns)) {
      await writer.addText(`${ROWS}${table}/${writer.contents.rows}.json`, `[${rows.join(',\n')}]`);
      writer.contents.rows += rows.length;
    }
  }
}

async function* filesIn(directory: string, folder = ''): AsyncGenerator<string> {
  for await (const entry of await opendir(join(directory, folder))) {
    const path = join(folder, entry.name);
    if (OWN_PATHS.test(path)) continue;
    // The file store may be a link to a larger disk.
    if (entry.isDirectory() || path === 'files') yield* filesIn(directory, path);
    else if (entry.isFile() || entry.isSymbolicLink()) yield path;
  }
}

async function addFile(writer: Writer, directory: string, path: string): Promise<void> {
  const file = await open(join(directory, path));
  try {
    await writer.add(DATA + path, (await file.stat()).size, file.createReadStream({ highWaterMark: CHUNK_BYTES }));
  } finally {
    await file.close();
  }
  if (HASH.test(basename(path)) && basename(path) !== writer.seal.lastHash) {
    throw new Error(`${join(directory, path)} is damaged. Put it back from an earlier backup, or remove it.`);
  }
  writer.contents.files++;
}
