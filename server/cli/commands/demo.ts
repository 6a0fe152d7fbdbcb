import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/errors';
import { api } from '../client';
import { DemoGrid, type Started } from '../demo/grid';
import { OBSERVATIONS, TELESCOPES } from '../demo/sky';
import { ESTIMATE_PI, MACHINES, MANDELBROT, RANDOM_WALK, SHARING, TROUBLED } from '../demo/work';
import { type JsonOption, print, tell } from '../output';

const ROUND_MILLISECONDS = 20_000;
const ROUND_WITH_A_HISTORY = 2;
/** Queued jobs, observations among them. */
const BUSY_ENOUGH = 25;

export async function demo({ port, json }: JsonOption & { port: number }): Promise<void> {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
  const grid = new DemoGrid();
  try {
    tell('Starting a server and three agents on this computer.');
    const { exited, ...started } = await grid.startServer(port);
    await furnish(grid);
    print({ json }, started, greeting);
    await Promise.race([
      keepBusy(stop.signal),
      exited.then(() => Promise.reject(new Error("The demo's server has stopped."))),
    ]);
  } finally {
    stop.abort();
    await grid.remove();
    tell('The demo is gone, with its jobs and files.');
  }
}

async function furnish(grid: DemoGrid): Promise<void> {
  await Promise.all(Object.entries(MACHINES).map(([name, policy]) => grid.startAgent(name, policy)));
  await api.config.import.mutate({ config: SHARING });
  for (const file of [ESTIMATE_PI, RANDOM_WALK]) await api.templates.save.mutate({ file, shared: true });

  await api.workflows.submit.mutate({ workflow: MANDELBROT });
  for (const job of TROUBLED) await api.jobs.submit.mutate({ job });
  await api.templates.submit.mutate({ template: RANDOM_WALK.name, values: { STEPS: 900 } });
  await api.templates.submit.mutate({ template: ESTIMATE_PI.name, sweep: { DARTS: '2000, 20000', SEED: '1..12' } });

  for (const [name, telescope] of Object.entries(TELESCOPES)) {
    const rtml = { requests: grid.folder(`${name}/requests`), replies: grid.folder(`${name}/replies`) };
    const description = 'Its requests go to a folder that nobody reads';
    await api.resources.add.mutate({ file: { name, kind: 'rtml', description, telescope, rtml } });
  }
  for (const job of OBSERVATIONS) await api.jobs.submit.mutate({ job });
}

/** Adds work now and then, until the signal. */
async function keepBusy(signal: AbortSignal): Promise<void> {
  for (let round = 1; !signal.aborted; round++) {
    await sleep(ROUND_MILLISECONDS, undefined, { signal }).catch(() => undefined);
    // A visitor may have changed the templates or the limits, which is no reason to end the demo.
    if (!signal.aborted) await addWork(round).catch((error: unknown) => tell(`No work was added: ${messageOf(error)}`));
  }
}

async function addWork(round: number): Promise<void> {
  if (round === ROUND_WITH_A_HISTORY) await api.simulations.create.mutate({ history: { from: 0, to: Date.now() } });
  if (((await api.jobs.counts.query()).queued ?? 0) > BUSY_ENOUGH) return;
  await api.templates.submit.mutate({ template: RANDOM_WALK.name });
  await api.templates.submit.mutate({ template: ESTIMATE_PI.name, sweep: { SEED: `${round}..${round + 7}` } });
}

function greeting({ setupLink, data }: Started): string {
  return `
The demo is running. Open this link, and make yourself an account with any name and address:

  ${setupLink}

Or use the command line, as in: gridbroker list --data ${data}
Ctrl-C ends the demo and removes all of it.`;
}
