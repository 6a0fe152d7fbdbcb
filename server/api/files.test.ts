import { createHash, randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { extract } from 'tar-stream';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { MiB } from '../model/units';
import { setJob, someAttempt } from '../store/fixtures';
import { type Client, type TestApi, testApi } from './testing';

let server: TestApi;
let ada: Client;

beforeEach(async () => {
  server = await testApi();
  ada = await server.addUser('ada');
});
afterEach(() => server.close());

const job = { script: 'true' };
const hashOf = (content: Uint8Array) => createHash('sha256').update(content).digest('hex');
const bytesOf = async (response: Response) => Buffer.from(await response.arrayBuffer());
const stored = async (role: string, path: string, content: string | Buffer) => ({
  role,
  path,
  ...(await server.files.save(Readable.from(content))),
});

describe('uploads', () => {
  const body = randomBytes(100_000);
  const hash = hashOf(body);
  const post = (query = '') => ada.fetch(`/api/uploads${query}`, { method: 'POST', body });

  it('are needed once for each user', async () => {
    expect(await ada.api.uploads.missing.query({ hashes: [hash, hash] })).toEqual([hash]);
    expect(await (await post()).json()).toEqual({ hash, size: body.length });
    expect(await ada.api.uploads.missing.query({ hashes: [hash] })).toEqual([]);
    expect(await server.admin.api.uploads.missing.query({ hashes: [hash] })).toEqual([hash]);

    const inputs = [{ path: 'data', hash, size: body.length }];
    await expect(ada.api.jobs.submit.mutate({ job, inputs })).resolves.toMatchObject({ id: '1' });
    await expect(server.admin.api.jobs.submit.mutate({ job, inputs })).rejects.toThrow('not been uploaded');
    await expect(ada.api.jobs.submit.mutate({ job, inputs: [{ ...inputs[0]!, size: 1 }] })).rejects.toThrow('not 1');
  });

  it('may be empty', async () => {
    const response = await ada.fetch('/api/uploads', { method: 'POST' });
    expect(await response.json()).toEqual({ hash: hashOf(Buffer.alloc(0)), size: 0 });
  });

  it('are refused with a wrong hash, or when they would fill the disk', async () => {
    expect((await post(`?hash=${'0'.repeat(64)}`)).status).toBe(400);
    server.files.freeBytes = async () => 1000;
    expect((await post()).status).toBe(503);
    expect((await post('?sizes=100000')).status).toBe(503);
    expect(await ada.api.uploads.missing.query({ hashes: [hash] })).toEqual([hash]);
  });

  it('may come several in a row', async () => {
    const parts = [body, Buffer.alloc(0), Buffer.from('x'), body];
    const whole = Buffer.concat(parts);
    const pieces = [whole.subarray(0, 7), whole.subarray(7, 150_000), whole.subarray(150_000)];
    const request = { method: 'POST', body: Readable.toWeb(Readable.from(pieces)) as ReadableStream, duplex: 'half' };
    const response = await ada.fetch(`/api/uploads?sizes=${parts.map(({ length }) => length)}`, request);
    expect(await response.json()).toEqual(parts.map((part) => ({ hash: hashOf(part), size: part.length })));
    expect(await ada.api.uploads.missing.query({ hashes: parts.map(hashOf) })).toEqual([]);
    for (const part of parts) expect(hashOf(await buffer(server.files.open(hashOf(part))))).toBe(hashOf(part));
  });

  it.each([
    ['100000,1', 'more than the body holds'],
    ['99999', 'less than the body holds'],
    ['100000,x', 'not a whole number'],
    [`100000${',0'.repeat(32)}`, '32'],
    [`100000&hash=${hash}`, 'cannot be given with'],
  ])('are refused with sizes=%s', async (sizes, complaint) => {
    const response = await post(`?sizes=${sizes}`);
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(complaint)]);
    expect(await ada.api.uploads.missing.query({ hashes: [hash] })).toEqual([hash]);
  });

  it('do not fit in a procedure', async () => {
    await expect(ada.api.jobs.readScript.query({ text: 'x'.repeat(9 * MiB) })).rejects.toThrow('larger than 8 MiB');
  });
});

describe('a log', () => {
  const log = randomBytes(2.5 * MiB);
  const get = (query = '', id = '1') => ada.fetch(`/api/jobs/${id}/logs/stdout${query}`);
  const marks = ({ headers }: Response) =>
    ['attempt', 'offset', 'size', 'complete'].map((name) => headers.get(`x-log-${name}`));

  function serveLive(reads = Infinity, atEnd = async () => {}) {
    server.engine.readLog = async ({ offset, length }) => {
      if (reads-- <= 0) return atEnd().then(() => undefined);
      return { base64: log.subarray(offset).subarray(0, length).toString('base64'), size: log.length };
    };
  }

  it('is empty until there is an attempt, and complete if there will be none', async () => {
    await ada.api.jobs.submit.mutate({ job });
    expect(marks(await get())).toEqual(['0', '0', '0', 'false']);
    await setJob(server.db, '1', { state: 'cancelled' });
    expect(marks(await get())).toEqual(['0', '0', '0', 'true']);
    expect((await get('?attempt=1')).status).toBe(404);
  });

  it.each(['running', 'ended'] as const)('has the same bytes, whole or in part, when %s', async (phase) => {
    await ada.api.jobs.submit.mutate({ job });
    await someAttempt(server.db, '1', { phase, files: phase === 'ended' ? [await stored('log', 'stdout', log)] : [] });
    serveLive();
    expect(hashOf(await bytesOf(await get()))).toBe(hashOf(log));
    expect(await bytesOf(await get('?offset=7&length=3'))).toEqual(log.subarray(7, 10));
    expect(await bytesOf(await get(`?offset=${log.length + 9}`))).toHaveLength(0);
    const tail = await get('?offset=-5');
    expect(marks(tail)).toEqual(['1', `${log.length - 5}`, `${log.length}`, `${phase === 'ended'}`]);
    expect(await bytesOf(tail)).toEqual(log.subarray(-5));
  });

  it('goes on from the store when the job ends during the read', async () => {
    await ada.api.jobs.submit.mutate({ job });
    const id = await someAttempt(server.db, '1', { phase: 'running' });
    const files = { create: { ...(await stored('log', 'stdout', log)), executable: false } };
    serveLive(1, async () => void (await server.db.attempt.update({ where: { id }, data: { phase: 'ended', files } })));
    expect(hashOf(await bytesOf(await get()))).toBe(hashOf(log));
  });

  it('of an array is those of its jobs in order', async () => {
    await ada.api.jobs.submit.mutate({ job: { ...job, array: '8-11' } });
    for (const index of [10, 9]) {
      await someAttempt(server.db, `1.${index}`, { files: [await stored('log', 'stdout', `${index}\n`)] });
    }
    expect(await (await get()).text()).toBe('9\n10\n');
    expect((await get('?offset=1')).status).toBe(400);
  });
});

describe('outputs', () => {
  const odd = `sub/${'é'.repeat(90)} "a";%20+&#?\n$(x).html`;

  beforeEach(async () => {
    await ada.api.jobs.submit.mutate({ job: { ...job, array: '1-2' } });
    const files = [await stored('output', odd, '<script>'), await stored('log', 'stderr', 'oops')];
    await someAttempt(server.db, '1.1', { files });
    await someAttempt(server.db, '1.2', { files: [await stored('output', 'empty', '')] });
  });

  it('download under any name, and never as a page', async () => {
    const { rows } = await ada.api.jobs.outputs.query({ id: '1' });
    expect(rows.map(({ path }) => path)).toEqual([`1/${odd}`, '2/empty']);
    const response = await ada.fetch(rows[0]!.url);
    expect(await response.text()).toBe('<script>');
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': expect.stringMatching(/^attachment; filename\*=UTF-8''[\w%.]+$/),
      'content-security-policy': expect.stringContaining('sandbox'),
      'x-content-type-options': 'nosniff',
    });
    expect((await ada.fetch('/api/jobs/1.1/output?path=../../secrets.json')).status).toBe(404);
  });

  it('come as one tar, with a folder for each index', async () => {
    const unpack = async (path: string) => {
      const tar = extract();
      tar.end(await bytesOf(await ada.fetch(path)));
      const found: Record<string, string> = {};
      for await (const entry of tar) found[entry.header.name] = await text(entry);
      return found;
    };
    expect(await unpack('/api/jobs/1/archive?logs=true')).toEqual({
      '1/1.1.stderr': 'oops',
      [`1/${odd}`]: '<script>',
      '2/empty': '',
    });
    expect(await unpack('/api/jobs/1.1/archive')).toEqual({ [odd]: '<script>' });
  });
});

describe('a damaged file', () => {
  const ROUTES = ['1.1/output?path=out', '1.1/logs/stdout', '1/logs/stdout', '1/archive'];
  const get = (route: string) => ada.fetch(`/api/jobs/${route}`);
  const changed = (content: Buffer) => Buffer.concat([Buffer.from('?'), content.subarray(1)]);

  async function pathOfResult(content: Buffer): Promise<string> {
    await ada.api.jobs.submit.mutate({ job: { ...job, array: '1-2' } });
    const files = [await stored('output', 'out', content), await stored('log', 'stdout', content)];
    await someAttempt(server.db, '1.1', { files });
    return server.files.pathOf(hashOf(content));
  }

  const small = Buffer.from('0123456789');
  it.each<[string, (path: string) => void]>([
    ['has 4 bytes instead of 10', (path) => writeFileSync(path, '0123')],
    ['has 11 bytes instead of 10', (path) => writeFileSync(path, '0123456789!')],
    ['no longer matches its hash', (path) => writeFileSync(path, changed(small))],
    ['is missing', (path) => rmSync(path)],
  ])('that %s is refused with the cause', async (cause, damage) => {
    damage(await pathOfResult(small));
    for (const route of [...ROUTES, '1.1/logs/stdout?offset=-3']) {
      const response = await get(route);
      expect([response.status, await response.text()], route).toEqual([500, expect.stringContaining(cause)]);
    }
  });

  const large = Buffer.alloc(2.5 * MiB, 'x');
  it.each(ROUTES)('breaks off %s if it is found late, and is then refused until it is restored', async (route) => {
    const path = await pathOfResult(large);
    writeFileSync(path, changed(large));
    const broken = await get(route);
    await expect(bytesOf(broken)).rejects.toThrow();
    expect((await get(`1.1/logs/stdout?offset=${2 * MiB}`)).status).toBe(500);

    writeFileSync(path, large);
    expect((await bytesOf(await get(route))).includes(large)).toBe(true);
  });
});
