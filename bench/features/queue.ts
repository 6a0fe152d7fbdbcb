// Following and steering jobs that wait.
import assert from 'node:assert/strict';
import { counted } from '../../server/model/units';
import { below, saved, times, word, workflowOf } from './inputs';
import { eachAfter, type Feature, type Stage, type Uses } from './stage';

async function arrayOf(stage: Stage, size: number): Promise<string> {
  const job = { name: word(stage.random), script: 'true', time: `${1 + below(60, stage.random)}m`, array: `1-${size}` };
  const { id } = await stage.call('jobs.submit', { job });
  // The engine answers this once it has taken the jobs in.
  await stage.call('jobs.why', { id });
  return id;
}

/** Looks at the last of ten arrays that share the size. */
const looking = (name: string, uses: (stage: Stage, id: string) => Uses): Feature => ({
  name: `${name}, with # jobs queued`,
  usual: 2000,
  async prepare(stage, size) {
    const ids = await Promise.all(times(10, () => arrayOf(stage, size / 10)));
    return uses(stage, String(Math.max(...ids.map(Number))));
  },
});

type Order = 'hold' | 'release' | 'cancel' | 'retry';

/** `undo` comes first each time. The page's `buttons` are pressed in turn, until it shows the `state`. */
const steering = (order: Order, undo: Order, buttons: [string, RegExp?], state: string): Feature => ({
  name: `${buttons[0]} an array of # jobs`,
  usual: 1000,
  async prepare(stage, size) {
    const id = await arrayOf(stage, size);
    return eachAfter(() => stage.call(`jobs.${undo}`, { ids: [id] }), {
      async page(start) {
        await stage.open(`/jobs/${id}`, 'main button', buttons[0]);
        start();
        for (const button of buttons) if (button) await stage.press(button);
        await stage.shows('h1', state);
      },
      cli: () => stage.cli([order, id]),
      api: () => stage.call(`jobs.${order}`, { ids: [id] }),
    });
  },
});

export const QUEUE: Feature[] = [
  looking('The overview', (stage, id) => ({ page: () => stage.open('/', `main a[href="/jobs/${id}"]`) })),
  looking('List jobs', (stage, id) => ({
    page: () => stage.open('/queue', `main a[href="/jobs/${id}"]`),
    cli: () => stage.cli(['list']),
    api: () => stage.call('jobs.list', {}),
  })),
  looking('The status of an array', (stage, id) => ({
    page: () => stage.open(`/jobs/${id}`, `main a[href="/jobs/${id}.1"]`),
    cli: () => stage.cli(['status', id]),
    api: () => stage.call('jobs.status', { id }),
  })),
  looking('Why a job waits', (stage, id) => ({
    page: () => stage.open(`/jobs/${id}.9`, '[aria-label=Targets]', 'local'),
    cli: () => stage.cli(['why', `${id}.9`]),
    api: () => stage.call('jobs.why', { id: `${id}.9` }),
  })),
  {
    name: 'The progress of a workflow of # tasks',
    usual: 100,
    async prepare(stage, size) {
      const { id } = await stage.call('workflows.submit', { workflow: workflowOf(size, stage.random) });
      return {
        page: () => stage.open(`/jobs/${id}`, 'canvas'),
        cli: () => stage.cli(['list', id, '--json']),
        api: () => stage.call('workflows.progress', { id }),
      };
    },
  },
  steering('hold', 'release', ['Hold'], 'Held'),
  steering('release', 'hold', ['Release'], 'Queued'),
  steering('cancel', 'retry', ['Cancel', /^Cancel .* jobs$/], 'Cancelled'),
  steering('retry', 'cancel', ['Retry', /^Retry$/], 'Queued'),
  {
    name: 'Change an array of # jobs',
    usual: 1000,
    async prepare(stage, size) {
      const id = await arrayOf(stage, size);
      const time = (): string => `${1 + below(1000, stage.random)}m`;
      return {
        cli: () => stage.cli(['alter', id, '--time', time()]),
        api: () => stage.call('jobs.alter', { ids: [id], changes: { time: time() } }),
      };
    },
  },
  {
    name: 'Move an array of # jobs to the top, past another',
    usual: 1000,
    async prepare(stage, size) {
      const [rival, id] = [await arrayOf(stage, size), await arrayOf(stage, size)];
      return eachAfter(() => stage.call('jobs.top', { ids: [rival] }), {
        async page(start) {
          await stage.open(`/jobs/${id}`, 'main button', 'Move to the top');
          start();
          await stage.press('Move to the top');
          await stage.shows('[data-sonner-toast]', `Moving up ${counted(size, 'job')}`);
        },
        cli: () => stage.prints(['top', id], `Moved up ${counted(size, 'job')}`),
        api: async () =>
          assert.deepEqual(await stage.call('jobs.top', { ids: [id] }), { count: size, skipped: [], applied: true }),
      });
    },
  },
  {
    name: 'Correct every task in a workflow of #',
    usual: 100,
    async prepare(stage, size) {
      const draft = () => ({ ...workflowOf(size, stage.random), name: word(stage.random) });
      let workflow = draft();
      let file = '';
      const { id } = await stage.call('workflows.submit', { workflow });
      async function redraft(): Promise<void> {
        await stage.cancel(id);
        workflow = draft();
        file = saved('workflow.yaml', workflow);
      }
      return eachAfter(redraft, {
        async page(start) {
          await stage.open(`/new-workflow?correct=${id}`, 'main textarea');
          start();
          await stage.pick('Open a workflow.yaml', file);
          await stage.shows('main textarea', workflow.name);
          await stage.shows('main button:enabled', 'Retry workflow');
          await stage.press('Retry workflow');
          await stage.shows('h1', workflow.name);
        },
        cli: () => stage.prints(['retry', id, '--file', file], `Requeued ${counted(size, 'job')}`),
        api: async () => assert.equal((await stage.call('workflows.correct', { id, workflow })).count, size),
      });
    },
  },
];
