// Jobs inside an Apptainer image.
import { beforeAll, expect, test } from 'vitest';
import { logOf, outputsOf, submit } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { APPTAINER, SETUP, sshResource } from '../support/testbed';

const KINDS = ['slurm', 'sge', 'condor'] as const;
let server: TestServer;

beforeAll(async () => {
  server = await startServer();
  for (const kind of KINDS) {
    const setup = `${SETUP[kind]}; ${APPTAINER.setup}`;
    await server.api.resources.add.mutate({ file: { ...sshResource(kind), name: kind, setup, interval: '1s' } });
  }
  await server.api.resources.add.mutate({ file: { name: 'here', kind: 'local', setup: APPTAINER.setup } });
  await server.api.resources.add.mutate({ file: { name: 'without', kind: 'local' } });
});

test.concurrent.for(['here', ...KINDS])(
  'on %s it has its inputs and variables, and returns its outputs',
  async (resource, { expect }) => {
    const WORD = `it's $(not) "run"`;
    const script = 'cat /etc/motd; printf %s "$WORD"; cat in >out';
    const job = { resource, image: APPTAINER.image, script, env: { WORD }, inputs: 'in', outputs: 'out' };
    const cwd = scratch({ in: 'given', 'job.json': JSON.stringify(job) });
    const { id, state } = JSON.parse((await server.cli(['submit', 'job.json', '--wait', '--json'], { cwd })).stdout);
    expect(state, await logOf(server, id, 'stderr')).toBe('succeeded');
    expect(await logOf(server, id)).toBe(`in the image\n${WORD}`);
    expect(await outputsOf(server, id)).toEqual({ out: 'given' });
  },
);

test('a resource that lacks Apptainer or the image does not match', async () => {
  await expect(submit(server, { script: 'true', image: APPTAINER.image, resource: 'without' })).rejects.toThrow(
    'image',
  );
  await expect(submit(server, { script: 'true', image: '/no/such.sif', resource: 'here' })).rejects.toThrow('image');
});
