// Running a job, and reading what it left.
import { scratch } from '../../e2e/support/server';
import type { JobFile } from '../../server/model/job-file';
import { below, saved } from './inputs';
import type { Feature, Stage } from './stage';

async function ran(stage: Stage, job: JobFile): Promise<string> {
  const { id, state, reason } = await stage.ended((await stage.call('jobs.submit', { job })).id);
  if (state !== 'succeeded') throw new Error(`Job ${id} is ${state}: ${reason}`);
  return id;
}

const talkative = (stage: Stage, lines: number): Promise<string> =>
  ran(stage, { script: `seq -f 'step %.0f of ${below(1e9, stage.random)}' ${lines}; echo finished` });

export const RESULTS: Feature[] = [
  {
    name: 'Run an array of # trivial jobs to its end',
    usual: 10,
    prepare(stage, size) {
      const job = { command: ['true'], array: `1-${size}` };
      return { cli: () => stage.cli(['submit', '--wait', saved('job.yaml', job)]), api: () => ran(stage, job) };
    },
  },
  {
    name: 'Read a log of # lines',
    usual: 100_000,
    async prepare(stage, size) {
      const id = await talkative(stage, size);
      return {
        page: () => stage.open(`/jobs/${id}`, '[role=log]', 'finished'),
        cli: () => stage.cli(['logs', id]),
        api: () => stage.http(`/api/jobs/${id}/logs/stdout`),
      };
    },
  },
  {
    name: 'Search a log of # lines',
    usual: 100_000,
    async prepare(stage, size) {
      const id = await talkative(stage, size);
      async function search(cursor?: number): Promise<void> {
        const { next } = await stage.call('jobs.searchLog', { id, text: 'finished', cursor });
        if (next) await search(next);
      }
      return {
        async page(start) {
          await stage.open(`/jobs/${id}`, '[role=log]', 'finished');
          start();
          await stage.page.getByRole('searchbox').first().fill('finished');
          await stage.shows('[aria-label="Matching lines"]', 'finished');
        },
        api: () => search(),
      };
    },
  },
  {
    name: 'Fetch # outputs of 10 kB, or list them on the page',
    usual: 100,
    async prepare(stage, size) {
      const script = `head -c ${size}0000 /dev/urandom | split -a 4 -b 10000 - part-`;
      const id = await ran(stage, { script, outputs: ['part-*'] });
      return {
        page: () => stage.open(`/jobs/${id}`, '[aria-label=Files]', 'part-'),
        cli: () => stage.cli(['fetch', id, scratch()]),
        api: () => stage.http(`/api/jobs/${id}/archive`),
      };
    },
  },
];
