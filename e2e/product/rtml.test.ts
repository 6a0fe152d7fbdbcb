// The RTML adapter, with a folder and a web server of ours in the place of observatories.
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { siteAt } from '../support/observatories';
import { scratch, startServer } from '../support/server';

// One long story, with two starts of the server and of its planning threads.
vi.setConfig({ testTimeout: 360_000 });

const reply = (uid: string, mode: string, ...images: string[]) =>
  `<RTML xmlns="http://www.rtml.org/v3.1a" version="3.1a" mode="${mode}" uid="rtml://${uid}">${images
    .map(
      (url) => `<Schedule><Observation><ImageData type="FITS16"><Uri>${url}</Uri></ImageData></Observation></Schedule>`,
    )
    .join('')}</RTML>`;

test('hands requests over by folder and by HTTP, follows the replies across a restart, and keeps the frames', async () => {
  const posts: { mode: string; uid: string; authorization?: string }[] = [];
  const latest = new Map<string, string>();
  const web = createServer(async (request, response) => {
    const [, mode = '', uid = ''] = /mode="(\w+)" uid="rtml:\/\/([^"]+)"/.exec(await text(request)) ?? [];
    if (mode) posts.push({ mode, uid, authorization: request.headers.authorization });
    const body = mode ? reply(uid, 'confirm') : latest.get(request.url!);
    response.writeHead(body ? 200 : 404).end(body);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void web.close());
  await once(web, 'listening');
  const url = `http://127.0.0.1:${(web.address() as AddressInfo).port}`;

  let server = await startServer();
  const [requests, replies] = [
    scratch(),
    scratch({ 'one.fits': 'first', 'last.fits': 'second', 'noise.xml': '<RTML' }),
  ];
  const site = siteAt('midnight', 45);
  const telescope = { site, aperture: '1m', filters: { 'SDSS-R': 'rp' } };
  const authorizationFile = join(scratch({ token: 'Token abc\n' }), 'token');
  const byWeb = { requests: url, replies: `${url}/replies/{uid}`, images: `${url}/data/`, authorizationFile };
  await server.api.resources.add.mutate({
    file: { name: 'folder', kind: 'rtml', interval: '1s', telescope, rtml: { requests, replies } },
  });
  await server.api.resources.add.mutate({
    file: { name: 'web', kind: 'rtml', interval: '1s', telescope, rtml: byWeb },
  });
  await server.api.resources.drain.mutate({ name: 'web' });
  const status = (id: string) => server.api.jobs.status.query({ id });

  const observe = { target: { ra: 10, dec: 88 }, exposures: { filter: 'rp', time: '30s', count: 4 } };
  const ada = await server.addUser('Ada');
  expect((await ada.api.observations.preview.query({ job: { observe } })).summary).toContain('is not shared');
  await expect(ada.api.jobs.submit.mutate({ job: { observe: { ...observe, urgent: true } } })).rejects.toThrow(
    'only an operator',
  );
  const summaryOf = async (job: object) =>
    (await server.api.observations.preview.query({ job: { observe, ...job } })).summary;
  expect(await summaryOf({ requirements: 'Aperture > 2' })).toContain('Aperture > 2 does not hold');
  expect(await summaryOf({ observe: { ...observe, target: { ra: 10, dec: -80 } } })).toMatch(
    /cannot be observed: .*never/,
  );

  const { id } = await server.api.jobs.submit.mutate({ job: { observe } });
  await expect.poll(() => status(id)).toMatchObject({ state: 'pending', resource: 'folder' });
  const [name] = readdirSync(requests);
  expect(readFileSync(join(requests, name!), 'utf8')).toMatch(/name="SDSS-R".*count="4"/s);
  const uid = name!.replace('.rtml', '');
  writeFileSync(join(replies, '1.rtml'), reply(uid, 'update', 'one.fits'));
  await expect.poll(() => readdirSync(replies)).not.toContain('1.rtml');
  expect(await status(id)).toMatchObject({ state: 'running' });

  await server.kill();
  writeFileSync(join(replies, '2.rtml'), reply(uid, 'incomplete', 'last.fits'));
  server = await startServer({ data: server.data });
  await server.api.resources.drain.mutate({ name: 'web', drained: false });
  await expect.poll(() => status(id)).toMatchObject({ state: 'pending', resource: 'web' });
  expect((await server.api.jobs.scripts.query({ id, attempt: 2 }))[0]!.text).toContain('count="2"');
  expect([readdirSync(requests), posts]).toMatchObject([[name], [{ mode: 'request', authorization: 'Token abc' }]]);

  const second = posts[0]!.uid;
  latest.set('/private/two.fits', 'not for us').set('/data/two.fits', 'third');
  latest.set(`/replies/${second}`, reply(second, 'complete', `${url}/data/../private/two.fits`));
  await expect.poll(async () => (await status(id)).reason).toContain('is not below any URL');
  latest.set(`/replies/${second}`, reply(second, 'complete', `${url}/data/two.fits`));
  await expect.poll(() => status(id)).toMatchObject({ state: 'succeeded' });
  const cwd = scratch();
  await server.cli(['fetch', id, '.'], { cwd });
  const frames = ['001-one', '002-last', '003-two'].map((name) =>
    readFileSync(join(cwd, `frame-${name}.fits`), 'utf8'),
  );
  expect(frames).toEqual(['first', 'second', 'third']);

  const other = await server.api.jobs.submit.mutate({ job: { observe, resource: 'web' } });
  const ids = [other.id];
  await expect.poll(() => status(other.id)).toMatchObject({ state: 'pending' });
  await server.api.jobs.hold.mutate({ ids });
  await expect.poll(() => server.api.jobs.attempts.query({ id: other.id })).toMatchObject([{ phase: 'ended' }]);
  expect(await status(other.id)).toMatchObject({ state: 'held' });
  await server.api.jobs.release.mutate({ ids });
  await expect.poll(() => status(other.id)).toMatchObject({ state: 'pending' });
  await server.api.jobs.cancel.mutate({ ids });
  await expect.poll(() => status(other.id)).toMatchObject({ state: 'cancelled' });
  expect(posts.slice(1).map(({ mode }) => mode)).toEqual(['request', 'abort', 'request', 'abort']);

  // With every frame in, a late failure is none.
  const whole = await server.api.jobs.submit.mutate({
    job: { observe: { ...observe, exposures: { time: '1s' } }, resource: 'web' },
  });
  await expect.poll(() => status(whole.id)).toMatchObject({ state: 'pending' });
  const { uid: last } = posts.at(-1)!;
  latest.set(`/replies/${last}`, reply(last, 'fail', `${url}/data/two.fits`));
  await expect.poll(() => status(whole.id)).toMatchObject({ state: 'succeeded' });
  await server.stop();
});
