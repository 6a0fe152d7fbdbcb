import { createWriteStream, existsSync, readdirSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline as connect, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { escapeLiteral } from 'pg';
import { extract } from 'tar-stream';
import { type InputError, invalid, messageOf } from '../../model/errors';
import { installationOf } from '../installation';
import { lockDataDirectory } from '../lock';
import { applyMissing, migrationNames } from '../migrate';
import { type Session, withSession } from '../session';
import { type Contents, DATA, FORMAT, MANIFEST, type Manifest, manifest, ROWS, SEAL, Seal } from './archive';

export interface Destination {
  url: string;
  directory: string;
  migrations: string;
}

type Entry = [name: string, content: AsyncIterable<Buffer>];

const damaged = (why: string): InputError =>
  invalid('', `The backup is damaged, or is not one of gridbroker's: ${why}.`);

/** A file system of its own has lost+found. */
const namesIn = (directory: string): string[] =>
  existsSync(directory) ? readdirSync(directory).filter((name) => name !== 'lost+found') : [];

/** Loads all or nothing, into an empty directory and an empty database. `serve` then applies any later migrations. */
export async function restoreBackup(open: () => Readable, destination: Destination): Promise<Contents> {
  const { url, directory } = destination;
  if (namesIn(directory).length) throw invalid('', `${directory} is not empty. Restore into a new directory.`);
  const lock = lockDataDirectory(directory);
  try {
    // A first pass, so that nothing from a damaged archive reaches the database or the disk.
    for await (const [, content] of entriesOf(open())) for await (const _ of content);
    return await withSession(url, (session) => load(session, entriesOf(open()), destination));
  } catch (error) {
    for (const name of namesIn(directory)) await rm(join(directory, name), { recursive: true });
    throw error;
  } finally {
    lock.release();
  }
}

/** Throws at the end unless the seal holds. */
async function* entriesOf(source: Readable): AsyncGenerator<Entry> {
  const archive = extract();
  connect(source, archive, () => {});
  const seal = new Seal();
  const asDamage = async function* <Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
    try {
      yield* items;
    } catch (error) {
      throw damaged(messageOf(error));
    }
  };
  for await (const entry of asDamage(archive)) {
    const [{ name }, content] = [entry.header, asDamage(entry as AsyncIterable<Buffer>)];
    if (name !== SEAL) yield [name, seal.pass(name, content)];
    else if ((await text(content)) === seal.close()) return;
    else throw damaged('its checksum is wrong');
  }
  throw damaged('it ends early');
}

async function load(session: Session, entries: AsyncGenerator<Entry>, to: Destination): Promise<Contents> {
  const { migrations, tables, counters } = await readManifest(entries, migrationNames(session, to.migrations));
  await session.run(session.beginChanges);
  if ((await session.tables()).size) throw invalid('', 'The database is not empty. Restore into a new one.');
  await applyMissing(session, to.migrations, migrations);
  const known = await session.tables();
  const contents: Contents = { rows: 0, files: 0 };
  await session.withKeysDeferred(async () => {
    for await (const [name, content] of entries) {
      const table = name.split('/')[1] ?? '';
      if (name.startsWith(ROWS) && known.has(table)) {
        const rows = await text(content);
        await session.insert(table, tables[table] ?? [], rows);
        contents.rows += rows.split('\n').length;
      } else {
        await writeFile(to.directory, name, content);
        contents.files++;
      }
    }
  });
  if (session.keysAreBroken()) throw damaged('some rows name others that it lacks');
  for (const [table, last] of Object.entries(counters)) await session.setCounter(table, last);
  await session.run(`INSERT INTO "Installation" VALUES (1, ${escapeLiteral(installationOf(to.directory))}); COMMIT`);
  return contents;
}

async function readManifest(entries: AsyncGenerator<Entry>, known: string[]): Promise<Manifest> {
  const [name, content] = (await entries.next()).value ?? [];
  if (name !== MANIFEST) throw damaged(`it does not begin with ${MANIFEST}`);
  const stated = JSON.parse(await text(content));
  if (stated.format > FORMAT || manifest.parse(stated).migrations.some((migration) => !known.includes(migration))) {
    throw invalid('', 'The backup was made by a newer gridbroker. Restore it with that release or a later one.');
  }
  return stated;
}

async function writeFile(directory: string, name: string, content: AsyncIterable<Buffer>): Promise<void> {
  if (!name.startsWith(DATA) || name.split('/').includes('..')) throw damaged(`it holds ${name}`);
  const path = join(directory, name.slice(DATA.length));
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await pipeline(content, createWriteStream(path, { flags: 'wx', mode: 0o600, flush: true }));
}
