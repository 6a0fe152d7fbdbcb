// TES tasks in Apptainer, on this machine and on Slurm.
import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { beforeAll, test } from 'vitest';
import { ended, logOf } from '../support/jobs';
import { scratch, startServer, type TestServer, type TestUser } from '../support/server';
import { APPTAINER, SETUP, sshResource, TES_PYTHON } from '../support/testbed';

const { image } = APPTAINER;
let server: TestServer;
let ada: TestUser;

beforeAll(async () => {
  server = await startServer();
  ada = await server.addUser('Ada');
  const slurm = { ...sshResource('slurm'), name: 'slurm', setup: `${SETUP.slurm}; ${APPTAINER.setup}`, interval: '1s' };
  // A pull needs Apptainer's own tools. The test's registry has no TLS, and its image must not stay in a cache.
  // The image is unpacked, since not every machine lets users mount one with FUSE.
  const site = sharedFolder({
    apptainer: `#!/bin/sh
export PATH=${dirname(image)}/conda/bin:$PATH APPTAINER_NO_HTTPS=true APPTAINER_CACHEDIR=$(dirname "$0")
export APPTAINER_UNSQUASH=true
exec apptainer "$@"`,
  });
  chmodSync(`${site}/apptainer`, 0o755);
  const here = { name: 'here', kind: 'local', runAs: 'griduser', setup: `${APPTAINER.setup}; PATH=${site}:$PATH` };
  for (const file of [slurm, here]) await server.api.resources.add.mutate({ file, sharing: 'everyone' });
});

function sharedFolder(files: Record<string, string> = {}): string {
  const folder = scratch(files);
  chmodSync(folder, 0o777);
  return folder;
}

async function call(path: string, body?: object, { token }: { token: string } = ada) {
  const request = { method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${token}` } };
  return (await fetch(`${server.url}/ga4gh/tes/v1${path}`, { ...request, body: JSON.stringify(body) })).json();
}

async function run(task: object, resource = 'here') {
  const { id, message } = await call('/tasks', { resources: { backend_parameters: { Resource: resource } }, ...task });
  if (!id) throw new Error(message);
  await ended(ada, id);
  const { logs, ...view } = await call(`/tasks/${id}?view=FULL`);
  return { ...view, log: logs[0] };
}

async function listen(onTestFinished: (end: () => void) => void, answer: RequestListener): Promise<string> {
  const listener = createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => void listener.close());
  await once(listener, 'listening');
  return `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
}

const sh = (line: string, more = {}) => ({ image, command: ['sh', '-c', line], ...more });

test.concurrent('py-tes completes work', async ({ expect }) => {
  const folder = sharedFolder({ second: 'and fetched' });
  await promisify(execFile)(TES_PYTHON, ['e2e/real/tes_client.py', server.url, ada.token, image, folder]);
  expect(readFileSync(`${folder}/results/joined`, 'utf8')).toBe('given, and fetched');
  expect(JSON.parse(readFileSync(`${folder}/seen.json`, 'utf8'))).toEqual({
    service: 'gridbroker',
    states: ['COMPLETE', 'CANCELED'],
    stdout: 'in the image\ngiven, and fetched',
    listed: expect.arrayContaining(['join']),
  });
});

test.concurrent('executors share volumes, and all text and names stay as they are', async ({ expect }) => {
  const ODD = `it's $(a), b:"c" #d`;
  const folder = sharedFolder({ [`given/${ODD}/deep`]: 'deep', 'given/.hidden': 'hidden' });
  const task = await run(
    {
      volumes: ['/volume'],
      inputs: [
        { url: `${folder}/given`, path: '/work/given', type: 'DIRECTORY' },
        { content: 'a\r\n#b', path: `/etc/${ODD}` },
        { url: '/bin/ln', path: '/bin/ln' },
      ],
      outputs: [
        { url: `file://${folder}/a%20copy`, path: '/work/given' },
        { url: `${folder}/matches`, path: '/work/*.txt', path_prefix: '/work' },
        { url: `${folder}/none`, path: '/work/*.csv', path_prefix: '/work' },
        { url: `${folder}/made`, path: '/made/here', type: 'DIRECTORY' },
        { url: `${folder}/both`, path: '/both' },
      ],
      executors: [
        sh('cat "/etc/$ODD" >/volume/kept; echo "$ODD"; echo "$HOME$PWD"; echo warned >&2; exit 4', {
          env: { ODD, HOME: '/my/home' },
          workdir: '/new',
          ignore_error: true,
        }),
        {
          image,
          command: ['sh', '-c', 'cat /volume/kept >"$0.txt"; echo "[$ODD]" >/made/here/x; echo 1; echo 2 >&2', ODD],
          workdir: '/work',
          stdout: '/both',
          stderr: '/both',
        },
        sh('ln -s /volume/kept /made/here/link'),
      ],
    },
    'slurm',
  );
  expect(task, JSON.stringify(task.log)).toMatchObject({ state: 'COMPLETE', log: { metadata: { resource: 'slurm' } } });
  const stdout = `${ODD}\n/my/home/new\n`;
  expect(task.log.logs).toMatchObject([
    { exit_code: 4, stdout, stderr: 'warned\n' },
    { exit_code: 0 },
    { exit_code: 0 },
  ]);
  expect(await logOf(server, task.id)).toBe(stdout);
  const stored = {
    [`a copy/${ODD}/deep`]: 'deep',
    'a copy/.hidden': 'hidden',
    [`matches/${ODD}.txt`]: 'a\r\n#b',
    'made/x': '[]\n',
    'made/link': 'a\r\n#b',
    both: '1\n2\n',
  };
  for (const [path, content] of Object.entries(stored)) expect(readFileSync(`${folder}/${path}`, 'utf8')).toBe(content);
  expect(task.log.outputs).toHaveLength(6);
  expect(task.log.outputs).toContainEqual({ path: '/made/here/x', url: `${folder}/made/x`, size_bytes: '3' });
});

test.concurrent('the resource fetches and sends over HTTP', async ({ expect, onTestFinished }) => {
  const received: string[] = [];
  const url = await listen(onTestFinished, async (request, response) => {
    received.push(`${request.method} ${request.url} ${await text(request)}`);
    response.writeHead(request.url === '/gone' ? 404 : 200).end('from the web');
  });
  const task = (source: string) => ({
    inputs: [{ url: url + source, path: '/in' }],
    outputs: [{ url: `${url}/out`, path: '/out' }],
    executors: [{ image, command: ['cat', '/in'], stdout: '/out' }],
  });
  expect((await run(task('/in?a=[1]&b'))).state).toBe('COMPLETE');
  const failed = await run(task('/gone'));
  expect(failed).toMatchObject({ state: 'SYSTEM_ERROR', log: { logs: [] } });
  expect(failed.log.system_logs).toContain('Cannot fetch the input /in.');
  expect(received).toEqual(['GET /in?a=[1]&b ', 'PUT /out from the web', 'GET /gone ']);
});

test.concurrent('an image with a Docker name is pulled from its registry', async ({ expect, onTestFinished }) => {
  const blobs = new Map<string, Buffer>();
  const digestOf = (content: Buffer) => `sha256:${createHash('sha256').update(content).digest('hex')}`;
  function blob(kind: string, content: Buffer) {
    blobs.set(digestOf(content), content);
    return { mediaType: `application/vnd.oci.image.${kind}`, digest: digestOf(content), size: content.length };
  }
  const json = (value: object) => Buffer.from(JSON.stringify(value));
  const layer = execFileSync('tar', ['-cC', image, '.'], { maxBuffer: 1 << 26 });
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const rootfs = { type: 'layers', diff_ids: [digestOf(layer)] };
  const config = blob('config.v1+json', json({ architecture, os: 'linux', rootfs, config: { Env: ['FROM=image'] } }));
  const layers = [blob('layer.v1.tar+gzip', gzipSync(layer))];
  const manifest = blob('manifest.v1+json', json({ schemaVersion: 2, config, layers }));
  const url = await listen(onTestFinished, (request, response) => {
    const content = blobs.get(request.url!.split('/').at(-1)!) ?? blobs.get(manifest.digest)!;
    const headers = { 'content-type': manifest.mediaType, 'docker-content-digest': digestOf(content) };
    response.writeHead(200, { ...headers, 'content-length': content.length }).end(content);
  });
  const task = await run({ executors: [sh('cat /etc/motd; echo $FROM', { image: `${new URL(url).host}/tool:1` })] });
  expect(task, JSON.stringify(task.log)).toMatchObject({ log: { logs: [{ stdout: 'in the image\nimage\n' }] } });
});

test.concurrent("an executor's failure stops the task, and is told from the system's", async ({ expect }) => {
  const folder = sharedFolder({ 'broken.sif': 'no image' });
  const outputs = ['log', 'result'].map((name) => ({ url: `${folder}/${name}`, path: `/out/${name}` }));
  const [failed, incomplete, unstarted] = await Promise.all([
    run({ outputs, executors: [sh('echo why >/out/log; exit 125'), sh('echo never >/out/result')] }),
    run({ outputs: outputs.slice(1), executors: [sh(':')] }),
    run({ executors: [sh(':', { image: `${folder}/broken.sif`, ignore_error: true })] }),
  ]);
  expect(failed).toMatchObject({ state: 'EXECUTOR_ERROR', log: { logs: [{ exit_code: 125 }] } });
  expect(readFileSync(`${folder}/log`, 'utf8')).toBe('why\n');
  expect(existsSync(`${folder}/result`)).toBe(false);
  expect([incomplete.state, unstarted.state]).toEqual(['SYSTEM_ERROR', 'SYSTEM_ERROR']);
  expect(incomplete.log.system_logs).toContain('The output /out/result is missing.');
  expect(unstarted.log.system_logs[0]).toMatch(/^Executor 0 could not be started: .*broken.sif/);
});

test.concurrent("a task is refused where its image cannot run, and has no right of the server's", async ({
  expect,
}) => {
  const executors = [sh(':', { stdout: '/out' })];
  const withoutApptainer = { executors, resources: { backend_parameters: { resource: 'local' } } };
  expect((await call('/tasks', withoutApptainer, server)).message).toContain(`image ${image}`);
  await expect(run({ executors: [sh(':', { image: '/no/such.sif' })] })).rejects.toThrow('/no/such.sif');

  const inputs = [{ url: `file://${server.data}/secrets.json`, path: '/in' }];
  await expect(run({ executors, inputs })).rejects.toThrow('secrets.json is not there');
  const writing = await run({ executors, outputs: [{ url: `${server.data}/planted`, path: '/out' }] });
  expect(writing.state).toBe('SYSTEM_ERROR');
  expect(existsSync(`${server.data}/planted`)).toBe(false);
});
