// The wrapper and the agent stay outside a job's sandbox, so nothing that the job writes may steer them.
import { afterAll, beforeAll, test } from 'vitest';
import { startAgent, stopAgents } from '../support/agent';
import { logOf, outputsOf, reaches, run, submit } from '../support/jobs';
import { startServer, type TestServer } from '../support/server';

let server: TestServer;
let resource: string;
beforeAll(async () => {
  server = await startServer();
  resource = (await startAgent({ by: server, url: server.url, policy: { sandbox: true, cpus: 4 } })).name;
});
afterAll(stopAgents);

/** If the wrapper takes this for arithmetic, it writes to the log, whose file the job cannot see. */
const env = { TEXT: 'a[$(echo${IFS}outside>>stdout)]' };

test.concurrent('the name of a process is not run', async ({ expect }) => {
  const script = `for n in $(seq 10 40); do touch "a$n+$TEXT"; done; printf ') work/*\\n' >/proc/$$/comm; sleep 3; echo end`;
  const { id } = await run(server, { resource, script, env });
  expect(await logOf(server, id)).toBe('end\n');
});

test.concurrent('a status that the setup lines write is not run', async ({ expect }) => {
  const onSignal = `printf "status -v %s -o 1\\nstep " "$TEXT" >&9; echo end; exit 1`;
  const setup = `trap '${onSignal}' USR1; echo step >&9; sleep 60 & wait`;
  const checkpoint = { files: 'state', signal: 'USR1', interval: '1s', exitCodes: [85] };
  const { id } = await run(server, { resource, setup, script: 'true', env, checkpoint });
  expect(await logOf(server, id)).toBe('end\n');
});

test.concurrent('a link is followed only once, since it may lead elsewhere for another process', async ({ expect }) => {
  const script = 'echo own >own; ln -s /proc/self/cwd/work/own link';
  const { id } = await run(server, { resource, script, outputs: 'link' });
  expect(await outputsOf(server, id)).toEqual({ link: 'own\n' });
});

test.concurrent('a process that is named like a zombie is suspended too', async ({ expect }) => {
  const script = `#!/bin/bash\nmkfifo pipe; printf ') Z\\n' >/proc/$$/comm; while echo beat; do read -t 0.05 <>pipe; done`;
  const id = await submit(server, { resource, script });
  await expect.poll(() => logOf(server, id)).toContain('beat');
  await reaches(server, id, 'running');
  await server.cli(['suspend', id]);
  await reaches(server, id, 'suspended');
  const grows = async () => {
    const before = await logOf(server, id);
    await run(server, { resource: 'local', script: 'sleep 0.3' });
    return (await logOf(server, id)) !== before;
  };
  await expect.poll(grows).toBe(false);
  await server.cli(['cancel', id]);
});
