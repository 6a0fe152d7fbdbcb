import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { extract, pack } from 'tar-stream';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { connect, type Database } from '../database';
import { FileStore } from '../file-store';
import { someJob, someUser } from '../fixtures';
import { checkInstallation } from '../installation';
import { emptyDatabase, MIGRATIONS, type TestDatabase, testDatabase } from '../testing';
import { removeUnusedFiles } from '../unused-files';
import { addUpload, uploadedSizes } from '../uploads';
import { SEAL, Seal } from './archive';
import { restoreBackup } from './restore';
import { writeBackup } from './write';

let store: TestDatabase;
let root: string;
let files: FileStore;
let ada: string;

beforeEach(async () => {
  store = await testDatabase();
  root = mkdtempSync(join(tmpdir(), 'gridbroker-test-'));
  mkdirSync(`${root}/data/keys`, { recursive: true });
  writeFileSync(`${root}/data/keys/1`, 'private');
  files = new FileStore(`${root}/data`);
  ada = (await someUser(store.db, 'ada')).id;
});
afterEach(async () => {
  await store.close();
  rmSync(root, { recursive: true });
});

const save = (content: string) => files.save(Readable.from([content]));

async function backUp(url = store.url, name = 'data'): Promise<Buffer> {
  const archive = new PassThrough();
  return (await Promise.all([buffer(archive), writeBackup(url, join(root, name), archive)]))[0];
}

const restore = (archive: Buffer, url: string, name: string) =>
  restoreBackup(() => Readable.from([archive]), { url, directory: join(root, name), migrations: MIGRATIONS });

const contentsOf = (db: Database) =>
  Promise.all([
    db.user.findMany(),
    db.submission.findMany(),
    db.job.findMany({ orderBy: { position: 'asc' } }),
    db.upload.findMany(),
    db.tesTask.findMany(),
  ]);

test('a backup comes back the same in either database, and ids go on from where they were', async () => {
  await someJob(store.db, ada, { array: '1-450', env: { ODD: 'ü"\'\\\n😀' } });
  const { hash } = await save('content');
  await addUpload(store.db, ada, { hash, size: 2 ** 45 + 1 });
  await store.db.tesTask.create({ data: { submissionId: 1, ownerId: ada, record: {} } });
  const { id: lastCommand } = await store.db.command.findFirstOrThrow({ orderBy: { id: 'desc' } });
  await store.db.command.deleteMany();
  const archive = await backUp();

  const same = await emptyDatabase();
  onTestFinished(same.close);
  for (const [name, url] of Object.entries({ same: same.url, sqlite: `file:${root}/sqlite/gridbroker.db` })) {
    await restore(archive, url, name);
    const db = connect(url);
    await checkInstallation(db, join(root, name));
    expect(await contentsOf(db)).toEqual(await contentsOf(store.db));
    expect((await db.command.create({ data: { body: {} } })).id).toBe(lastCommand + 1);
    await expect(db.user.deleteMany()).rejects.toThrow(/foreign key/i);
    await db.$disconnect();
    expect(readFileSync(new FileStore(join(root, name)).pathOf(hash), 'utf8')).toBe('content');
    expect(statSync(join(root, name, 'keys/1')).mode & 0o777).toBe(0o600);
  }
  await expect(checkInstallation(store.db, `${root}/same`)).rejects.toThrow('holds the files of another');

  const moved = await emptyDatabase();
  onTestFinished(moved.close);
  await restore(await backUp(`file:${root}/sqlite/gridbroker.db`, 'sqlite'), moved.url, 'moved');
  const db = connect(moved.url);
  expect(await contentsOf(db)).toEqual(await contentsOf(store.db));
  await db.$disconnect();
});

test('nothing is overwritten, and nothing is left of a damaged or newer backup', async () => {
  const { hash } = await save('content');
  const archive = await backUp();
  const url = `file:${root}/new/gridbroker.db`;
  await expect(restore(archive, url, 'data')).rejects.toThrow('is not empty');
  await expect(restore(archive, store.url, 'new')).rejects.toThrow('The database is not empty');
  const changed = Buffer.from(archive.toString('latin1').replace('private', 'pirates'), 'latin1');
  for (const bad of [
    changed,
    archive.subarray(0, 700),
    archive.subarray(0, -2048),
    Buffer.alloc(0),
    Buffer.alloc(2000, 'x'),
  ]) {
    await expect(restore(bad, url, 'new')).rejects.toThrow('is damaged');
  }
  await store.db.$executeRaw`INSERT INTO migrations VALUES ('9999_later.sql', '')`;
  await expect(restore(await backUp(), url, 'new')).rejects.toThrow('newer gridbroker');
  expect(readdirSync(`${root}/new`)).toEqual([]);

  writeFileSync(files.pathOf(hash), 'rotten!');
  await expect(backUp()).rejects.toThrow(`${hash} is damaged`);
});

test('a forged backup writes nothing outside its directory, by name or through a link', async () => {
  async function withEntry(extra: { name: string; type?: 'symlink'; linkname?: string }): Promise<Buffer> {
    const [genuine, forged, seal] = [extract(), pack(), new Seal()];
    genuine.end(await backUp());
    for await (const entry of genuine) {
      const [header, content] = entry.header.name === SEAL ? [extra, []] : [entry.header, [await buffer(entry)]];
      const sealed = await buffer(seal.pass(header.name, content));
      forged.entry(header, sealed);
      entry.resume();
    }
    forged.entry({ name: SEAL }, seal.close());
    forged.finalize();
    return buffer(forged);
  }
  const url = `file:${root}/new/gridbroker.db`;
  await expect(restore(await withEntry({ name: 'data/../escaped' }), url, 'new')).rejects.toThrow('it holds data/../');
  expect(existsSync(`${root}/escaped`)).toBe(false);
  await restore(await withEntry({ name: 'data/link', type: 'symlink', linkname: root }), url, 'new');
  expect(statSync(`${root}/new/link`).isFile()).toBe(true);
});

test('only old files that nothing names are collected, and none during a backup', async () => {
  const names = ['named', 'asked for', 'new', 'unused upload', 'orphan'];
  const saved = await Promise.all(names.map(save));
  const [named, askedFor, fresh, unused] = saved;
  const longAgo = new Date(Date.now() - 8 * 86_400_000);
  for (const file of saved) if (file !== fresh) utimesSync(files.pathOf(file.hash), longAgo, longAgo);
  for (const file of [named!, askedFor!, unused!]) await addUpload(store.db, ada, file);
  await store.db.upload.updateMany({ data: { createdAt: longAgo } });
  await store.db.command.create({ data: { body: { deep: [{ hash: named!.hash }] } } });
  await uploadedSizes(store.db, ada, [askedFor!.hash]);
  const left = () => names.filter((_, at) => existsSync(files.pathOf(saved[at]!.hash)));

  await files.hold(() => removeUnusedFiles(store.db, store.url, files));
  expect(left()).toEqual(names);
  await removeUnusedFiles(store.db, store.url, files);
  expect(left()).toEqual(['named', 'asked for', 'new']);
  expect(await store.db.upload.count()).toBe(2);
});
