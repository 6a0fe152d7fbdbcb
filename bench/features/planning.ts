// Plans and simulations, on the server and without one.
import { isUnfinished } from '../../server/simulator/study';
import {
  below,
  jobAds,
  machineAds,
  nightsOf,
  saved,
  slurmScript,
  targetOf,
  times,
  traceOf,
  workflowOf,
} from './inputs';
import { type Feature, type Stage, until } from './stage';

/** A command that reads only files. */
const offline = (name: string, usual: number, words: (stage: Stage, size: number) => string[]): Feature => ({
  name,
  usual,
  prepare(stage, size) {
    const args = words(stage, size);
    return { cli: () => stage.cli(args) };
  },
});

export const PLANNING: Feature[] = [
  {
    name: 'Compare the plans for a workflow of # tasks',
    usual: 100,
    prepare(stage, size) {
      const workflow = workflowOf(size, stage.random);
      const file = saved('workflow.yaml', workflow);
      const machines = times(16, (at) => ({ id: `m${at}`, speed: 1 + below(3, stage.random) }));
      const platform = saved('platform.yaml', { machines });
      return {
        async page(start) {
          await stage.openForm('/new-workflow');
          start();
          await stage.pick('Open a workflow.yaml', file);
          await stage.shows('[aria-label=Algorithms]', 'heft');
        },
        cli: () => stage.cli(['plan', file, '--platform', platform, '--compare']),
        api: () => stage.call('workflows.compare', { workflow }),
      };
    },
  },
  {
    name: 'See the nights planned for # observations',
    usual: 30,
    async prepare(stage, size) {
      for (const target of times(size, () => targetOf(stage.random))) {
        const exposures = { time: `${1 + below(30, stage.random)}m` };
        await stage.call('jobs.submit', { job: { observe: { target, exposures } } });
      }
      await until(async () => {
        const { visits, unplaced } = await stage.call('telescopes.nights', undefined);
        return visits.length > 0 && visits.length + unplaced.length >= size;
      });
      return {
        page: () => stage.open('/nights', '[aria-label=Visits]'),
        cli: () => stage.cli(['telescope', 'nights']),
        api: () => stage.call('telescopes.nights', undefined),
      };
    },
  },
  {
    name: 'Compare two policies on a trace of # weeks, with feedback',
    usual: 2,
    prepare(stage, weeks) {
      const text = traceOf(weeks, stage.random);
      const file = saved('trace.swf', text);
      return {
        async page(start) {
          await stage.openForm('/simulations');
          start();
          await stage.pick('Choose a trace', file);
          await stage.press('Simulate');
          await stage.shows('[aria-label=Figures]');
        },
        cli: () => stage.cli(['compare', file]),
        async api() {
          const trace = { name: 'trace', hash: (await stage.upload(text)).hash };
          const study = await stage.call('simulations.create', { trace });
          await until(async () => {
            const { state, error } = await stage.call('simulations.get', study);
            if (error) throw new Error(error);
            return !isUnfinished(state);
          });
        },
      };
    },
  },
  offline('Simulate a trace of # weeks', 10, ({ random }, size) => ['simulate', saved('a.swf', traceOf(size, random))]),
  offline('Analyse a trace of # weeks', 10, ({ random }, size) => ['analyse', saved('a.swf', traceOf(size, random))]),
  offline('Plan three nights for # requests', 30, ({ random }, size) => [
    ...['observe', 'plan'],
    saved('nights.json', nightsOf(size, random)),
  ]),
  offline('Optimise a queue of # jobs, with a second for the solver', 20, ({ random }, size) => {
    const machines = times(4, (at) => ({ name: `m${at}`, cpus: 16 }));
    const jobs = times(size, (at) => ({
      id: `j${at}`,
      cpus: 1 + below(16, random),
      time: `${1 + below(300, random)}m`,
    }));
    return ['optimise', saved('snapshot.yaml', { machines, jobs }), '--seconds', '1'];
  }),
  offline('Translate a Slurm script of # lines for PBS', 100, ({ random }, size) => [
    ...['translate', saved('job.sh', slurmScript(size, random))],
    ...['--to', 'pbs'],
  ]),
  offline('Match # jobs with as many slots', 1000, ({ random }, size) => [
    ...['match', '--jobs', saved('jobs.ads', jobAds(size, random))],
    ...['--machines', saved('machines.ads', machineAds(size, random))],
  ]),
  {
    name: 'Evaluate # ClassAd expressions',
    usual: 1000,
    prepare(stage, size) {
      const cases = times(size, () => ({
        expr: `Memory > ${below(9000, stage.random)} && regexp("^li", OpSys, "i")`,
        my: `[Memory = ${below(9000, stage.random)}; OpSys = "LINUX"]`,
      }));
      const input = cases.map((one) => JSON.stringify(one)).join('\n');
      return { cli: () => stage.cli(['classad', 'eval', '--jsonl'], { input }) };
    },
  },
];
