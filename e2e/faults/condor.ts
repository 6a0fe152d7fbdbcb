// A pool whose nodes do not see the work directory, so that no claim protects a job.
import { attemptId } from '../../server/model/ids';
import { ATTEMPT } from '../../server/translators/condor/description';
import { STATUS } from '../../server/translators/condor/status';
import type { Cluster, Ending, NativeJob } from './cluster';
import { type Program, type Scheduler, table, tokenIn } from './scheduler';

const ENDED: Partial<Record<Ending, object>> = {
  memory: { JobStatus: STATUS.held, HoldReasonCode: 34, HoldReason: 'Job has gone over memory limit' },
  walltime: { JobStatus: STATUS.held, HoldReasonCode: 47, HoldReason: 'The job exceeded allowed execute duration' },
  preempted: { JobStatus: STATUS.idle },
  nodeFailure: { JobStatus: STATUS.idle },
  killed: { ExitBySignal: true, ExitSignal: 9 },
};
const LINGERING: Ending[] = ['memory', 'walltime', 'preempted', 'nodeFailure'];

const keyOf = ({ launch, slot }: NativeJob): string => attemptId(launch?.token ?? 'none', slot);

function adOf(job: NativeJob): object {
  const { state, ending = 'exit', lingers } = job;
  const ad = { [ATTEMPT]: keyOf(job), ClusterId: job.number, NumJobStarts: job.run ? 1 : 0 };
  if (state !== 'ended') return { ...ad, JobStatus: STATUS[state === 'pending' ? 'idle' : state], HoldReasonCode: 1 };
  if (ending === 'cancelled' || (LINGERING.includes(ending) && !lingers))
    return { ...ad, JobStatus: STATUS.removed, RemoveReason: job.reason };
  return { ...ad, JobStatus: STATUS.completed, ExitCode: job.status, ...ENDED[ending] };
}

const ads = (jobs: NativeJob[]): string => `${JSON.stringify(jobs.map(adOf)).replaceAll('},', '},\n')}\n`;
const selected = (jobs: NativeJob[], script: string): NativeJob[] =>
  jobs.filter((job) => script.split(/[",]/).includes(keyOf(job)));

function controlling(name: string, action: Parameters<Cluster['control']>[0]): Program {
  return {
    name,
    pattern: new RegExp(`^${name} `),
    kind: 'control',
    run(cluster, script) {
      const jobs = selected(cluster.queue, script).filter(
        ({ state }) => state === 'pending' || state === 'held' || !script.includes('NumJobStarts == 0'),
      );
      const reason = / -reason (\S+)/.exec(script)?.[1];
      for (const job of jobs) cluster.control(action, Object.assign(job, { reason }));
      const results = script.includes(' -long ') ? jobs.map(({ number, slot }) => `job_${number}_${slot - 1} = 1`) : [];
      return jobs.length
        ? table(results)
        : { status: 1, stderr: `Couldn't find/${action} all jobs matching constraint\n` };
    },
  };
}

export const condor: Scheduler = {
  kind: 'condor',
  sharesFiles: false,
  warns: true,
  mishaps: [...LINGERING, 'killed'],
  lingering: LINGERING,
  listedSeconds: 0,
  historySeconds: 0,
  programs: [
    {
      name: 'condor_submit',
      pattern: /condor_submit /,
      kind: 'submit',
      run(cluster, script) {
        const number = cluster.submit(tokenIn(script), true);
        const last = cluster.queue.at(-1)?.slot as number;
        return number ? `${number}.0 - ${number}.${last - 1}\n` : { status: 1, stderr: 'ERROR: MAX_JOBS_PER_OWNER\n' };
      },
    },
    {
      name: 'condor_q',
      pattern: /^condor_q /,
      kind: 'query',
      run({ queue }) {
        const ours = queue.filter(({ launch }) => launch);
        return ours.length ? ads(ours) : '';
      },
    },
    {
      name: 'condor_history',
      pattern: /^condor_history /,
      kind: 'query',
      run: ({ history, keepsHistory }, script) =>
        keepsHistory ? ads(selected(history, script)) : { status: 1, stderr: 'Error: HISTORY is unset\n' },
    },
    controlling('condor_rm', 'cancel'),
    controlling('condor_hold', 'hold'),
    controlling('condor_release', 'release'),
  ],
};
