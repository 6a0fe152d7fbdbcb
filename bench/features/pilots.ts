// Pilots on the testbed's Slurm. Those that it has no room for are pending.
import assert from 'node:assert/strict';
import { runAsResource } from '../../e2e/support/testbed';
import type { PilotView } from '../../server/model/pilots';
import { type ResourceFile, splitResourceFile } from '../../server/model/resource';
import { below, saved } from './inputs';
import { eachAfter, type Feature, type Stage, type Uses, until } from './stage';

const name = 'slurm';
/** Too long for the short partition, so that pending pilots are not exchanged for ones in another. */
const LONGEST_JOB = '20m';

const pilotsOf = async (stage: Stage): Promise<PilotView[]> =>
  (await stage.call('pilots.list', { resource: name })).flatMap(({ pilots }) => pilots);

const fileOf = ({ server }: Stage, most: number, time = '1h'): ResourceFile => ({
  ...runAsResource(name),
  pilots: { server: server.url, node: process.execPath, cpus: 1, idle: '2s', longestJob: LONGEST_JOB, most, time },
});

const withPilots = (title: string, uses: (stage: Stage, size: number) => Uses): Feature => ({
  name: title,
  usual: 1,
  async prepare(stage, size) {
    await stage.borrow(fileOf(stage, size));
    const job = { command: ['sleep', '600'], time: LONGEST_JOB, resource: name, array: `1-${size}` };
    const { id } = await stage.call('jobs.submit', { job });
    stage.defer(async () => {
      await stage.cancel(id);
      await until(async () => !(await pilotsOf(stage)).length);
    });
    await until(async () => {
      const submitted = (await pilotsOf(stage)).filter(({ nativeId }) => nativeId);
      return submitted.length === size && submitted.some(({ jobs }) => jobs);
    });
    return uses(stage, size);
  },
});

export const PILOTS: Feature[] = [
  withPilots('List the pilots, with # out', (stage, size) => ({
    page: () => stage.open(`/registry/${name}`, `[aria-label=Pilots] tbody tr:nth-child(${size})`),
    cli: () => stage.prints(['resource', 'show', name], `: ${size} out`),
    api: async () => assert.equal((await pilotsOf(stage)).length, size),
  })),
  withPilots('Change the settings of pilots, with # out', (stage, size) => {
    let minutes = 60;
    const time = (): string => `${minutes}m`;
    const isStored = async (): Promise<void> =>
      assert.equal((await stage.call('resources.get', { name })).config?.pilots?.time, time());
    return eachAfter(async () => (minutes += 1 + below(9, stage.random)), {
      async page(start) {
        await stage.open(`/registry/${name}`, '[aria-label=Pilots]');
        start();
        await stage.press('Edit');
        await stage.fill("A pilot's time", time());
        await stage.press('Save');
        await stage.page.waitForFunction(() => !document.querySelector('[role=dialog]'));
        await isStored();
      },
      cli: () => stage.cli(['resource', 'edit', saved('slurm.yaml', fileOf(stage, size, time()))]).then(isStored),
      async api() {
        await stage.call('resources.update', { name, config: splitResourceFile(fileOf(stage, size, time())).resource });
        await isStored();
      },
    });
  }),
];
