// Steering jobs that run. Each order is timed until the jobs have obeyed it.
import assert from 'node:assert/strict';
import { word } from './inputs';
import { eachAfter, type Feature, until } from './stage';

const STATE_AFTER = { suspend: 'suspended', resume: 'running' } as const;
type Order = keyof typeof STATE_AFTER;

const freezing = (button: string, order: Order, undo: Order): Feature => ({
  name: `${button} an array of # running jobs`,
  usual: 2,
  async prepare(stage, size) {
    const name = word(stage.random);
    await stage.borrow({ name, kind: 'local', cpus: size });
    const job = { command: ['sleep', '600'], resource: name, array: `1-${size}` };
    const { id } = await stage.call('jobs.submit', { job });
    await stage.reaches(id, 'running');
    const obeyed = (): Promise<void> => stage.reaches(id, STATE_AFTER[order]);
    async function give(which: Order): Promise<void> {
      await stage.call(`jobs.${which}`, { ids: [id] });
      await stage.reaches(id, STATE_AFTER[which]);
    }
    return eachAfter(() => give(undo), {
      async page(start) {
        await stage.open(`/jobs/${id}`, 'main button', button);
        start();
        await stage.press(button);
        await obeyed();
        await stage.page.getByRole('button', { name: button, exact: true }).waitFor({ state: 'detached' });
      },
      cli: () => stage.cli([order, id]).then(obeyed),
      api: () => give(order),
    });
  },
});

/** Says when it is ready to save, which adds a line to its log only if it went on from its checkpoint. */
const saverOf = (megabytes: number): string => `
if [ -n "$GRIDBROKER_RESUMED" ]; then [ -s state ] || exit 1; else head -c ${megabytes}000000 /dev/urandom >state; fi
trap 'echo $$ >>state; exit 0' USR1
echo ready
sleep 600 & wait`;

export const RUNNING: Feature[] = [
  freezing('Suspend', 'suspend', 'resume'),
  freezing('Resume', 'resume', 'suspend'),
  {
    name: 'Migrate a job with a checkpoint of # MB, until it runs elsewhere',
    usual: 10,
    async prepare(stage, size) {
      for (const name of ['left', 'right']) await stage.borrow({ name, kind: 'local' });
      const checkpoint = { signal: 'USR1', files: 'state' } as const;
      const job = { script: saverOf(size), checkpoint, requirements: 'Resource != "local"' };
      const { id } = await stage.call('jobs.submit', { job });
      let [attempts, place]: [number, string | null] = [0, null];
      async function arrived(): Promise<void> {
        attempts++;
        await until(async () => {
          await stage.reaches(id, 'running');
          return String(await stage.http(`/api/jobs/${id}/logs/stdout`)) === 'ready\n'.repeat(attempts);
        });
        const { resource } = await stage.call('jobs.status', { id });
        assert.notEqual(resource, place);
        place = resource;
      }
      await arrived();
      return {
        async page(start) {
          await stage.open(`/jobs/${id}`, 'main button', 'Migrate now');
          start();
          await stage.press('Migrate now');
          await arrived();
        },
        cli: () => stage.cli(['migrate', id]).then(arrived),
        api: () => stage.call('jobs.migrate', { ids: [id] }).then(arrived),
      };
    },
  },
];
