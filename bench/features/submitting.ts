// Ways to hand work in. The machine is full, so none of it starts.
import { join } from 'node:path';
import pLimit from 'p-limit';
import { scratch } from '../../e2e/support/server';
import { APPTAINER } from '../../e2e/support/testbed';
import { batchesOf, UPLOADS_AT_ONCE, uploadPath } from '../../server/model/uploads';
import { inputFiles, saved, slurmScript, targetOf, times, word, workflowOf } from './inputs';
import type { Feature, Stage, Use } from './stage';

const OPEN_JOB = 'Open a script or job.yaml';

/** From choosing the file to the new job's page. */
const byForm =
  (stage: Stage, path: string, open: string, file: string, submit: string): Use =>
  async (start) => {
    await stage.openForm(path);
    start();
    await stage.pick(open, file);
    await stage.shows('main [role=status], main [aria-label=Tasks]');
    await stage.press(submit);
    await stage.shows('main a', 'Submit again');
  };

export const SUBMITTING: Feature[] = [
  {
    name: 'Submit a job with # new inputs of 10 kB',
    usual: 50,
    prepare(stage, size) {
      const job = { script: 'true', inputs: ['data'] };
      const folder = (): string => scratch({ ...inputFiles(size, stage.random), 'job.json': JSON.stringify(job) });
      return {
        async page(start) {
          const data = join(folder(), 'data');
          await stage.openForm('/submit');
          await stage.fill('Script', job.script);
          start();
          await stage.pick('Add a folder', data);
          await stage.shows('main form', `${size.toLocaleString('en')} files, `);
          await stage.shows('main button[type=submit]:enabled');
          await stage.press('Submit job');
          await stage.shows('main a', 'Submit again');
        },
        cli(start) {
          const cwd = folder();
          start();
          return stage.cli(['submit', 'job.json'], { cwd });
        },
        async api() {
          const files = Object.entries(inputFiles(size, stage.random)).map(([path, text]) => ({
            path,
            text,
            size: text.length,
          }));
          const sent = await pLimit(UPLOADS_AT_ONCE).map(batchesOf(files), async (batch) =>
            JSON.parse(String(await stage.http(uploadPath(batch), batch.map(({ text }) => text).join('')))),
          );
          const inputs = sent.flat().map((stored, at) => ({ ...stored, path: files[at]?.path, executable: false }));
          await stage.call('jobs.submit', { job, inputs });
        },
      };
    },
  },
  {
    name: 'Submit an array of # jobs',
    usual: 1000,
    prepare(stage, size) {
      const job = { script: `echo ${word(stage.random)}`, array: `1-${size}` };
      const file = saved('job.yaml', job);
      return {
        page: byForm(stage, '/submit', OPEN_JOB, file, 'Submit job'),
        cli: () => stage.cli(['submit', file]),
        api: () => stage.call('jobs.submit', { job }),
      };
    },
  },
  {
    name: 'Submit a workflow of # tasks',
    usual: 100,
    prepare(stage, size) {
      const workflow = workflowOf(size, stage.random);
      const file = saved('workflow.yaml', workflow);
      return {
        page: byForm(stage, '/new-workflow', 'Open a workflow.yaml', file, 'Submit workflow'),
        cli: () => stage.cli(['submit', file]),
        api: () => stage.call('workflows.submit', { workflow }),
      };
    },
  },
  {
    name: 'Submit a Slurm script of # lines',
    usual: 100,
    prepare(stage, size) {
      const text = slurmScript(size, stage.random);
      const file = saved('job.sh', text);
      return {
        page: byForm(stage, '/submit', OPEN_JOB, file, 'Submit job'),
        cli: () => stage.cli(['submit', file]),
        api: async () => stage.call('jobs.submit', { job: (await stage.call('jobs.readScript', { text })).job }),
      };
    },
  },
  {
    name: 'Submit a template, swept over # values',
    usual: 100,
    async prepare(stage, size) {
      const file = { name: word(stage.random), parameters: { STAR: 'Vega' }, job: { script: 'echo "$STAR"' } };
      const template = String((await stage.call('templates.save', { file })).id);
      const values = times(size, () => word(stage.random));
      return {
        async page(start) {
          await stage.open(`/templates/${template}`, 'main form');
          await stage.page.getByLabel('Sweep STAR').check();
          start();
          await stage.fill('STAR', values.join());
          await stage.press(/^Submit .* jobs$/);
          await stage.shows('main a', 'Submit again');
        },
        cli: () => stage.cli(['template', 'submit', template, '--sweep', `STAR=${values}`]),
        api: () => stage.call('templates.submit', { template, sweep: { STAR: values } }),
      };
    },
  },
  {
    name: 'Submit an observation of # visits',
    usual: 10,
    prepare(stage, count) {
      const repeat = { every: '1d', count };
      const job = { observe: { target: targetOf(stage.random), exposures: { time: '5m' }, repeat } };
      const file = saved('observation.yaml', job);
      return {
        page: byForm(stage, '/observe', 'Open a YAML, RTML or LCO file', file, 'Submit observation'),
        cli: () => stage.cli(['submit', file]),
        api: () => stage.call('jobs.submit', { job }),
      };
    },
  },
  {
    name: 'Create # TES tasks in turn, and list them in full',
    usual: 10,
    async prepare(stage, size) {
      await stage.call('resources.update', {
        name: 'local',
        config: { name: 'local', kind: 'local', setup: APPTAINER.setup },
      });
      return {
        async api() {
          for (const name of times(size, () => word(stage.random))) {
            const executors = [{ image: APPTAINER.image, command: ['cat', name] }];
            await stage.http('/ga4gh/tes/v1/tasks', JSON.stringify({ name, executors }));
          }
          await stage.http(`/ga4gh/tes/v1/tasks?view=FULL&page_size=${size}`);
        },
      };
    },
  },
];
