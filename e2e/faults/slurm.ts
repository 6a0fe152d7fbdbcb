import { launchDirectory } from '../../server/model/launch';
import type { Cluster, Ending, NativeJob } from './cluster';
import { type Program, type Scheduler, table, tokenIn } from './scheduler';

const ENDED: Partial<Record<Ending, string>> = {
  memory: 'OUT_OF_MEMORY',
  walltime: 'TIMEOUT',
  preempted: 'PREEMPTED',
  nodeFailure: 'NODE_FAIL',
  cancelled: 'CANCELLED',
};

const idOf = ({ number, slot, isArray }: NativeJob): string => (isArray ? `${number}_${slot}` : `${number}`);

function stateOf({ state, ending = 'exit', status }: NativeJob): string {
  if (state === 'ended') return ENDED[ending] ?? (status ? 'FAILED' : 'COMPLETED');
  return state === 'held' ? 'PENDING' : state.toUpperCase();
}

/** Of every listing, by the names of their columns. */
function cellsOf(job: NativeJob): Record<string, string | number> {
  const [code, signal] = job.ending === 'killed' ? [0, 9] : [job.status, 0];
  const node = job.run ? 'n0' : 'n/a';
  return {
    ...{
      JobArrayID: idOf(job),
      JobID: idOf(job),
      WorkDir: job.launch ? launchDirectory(job.launch) : '/home/ada',
      State: stateOf(job),
    },
    ...{ exit_code: code * 256 + signal, ExitCode: `${code}:${signal}`, BatchHost: node, NodeList: node },
    ...{ TimeUsed: '0:01', ElapsedRaw: 1, Reason: job.state === 'held' ? 'JobHeldUser' : 'None' },
  };
}

function listing(header: string, columns: string[], jobs: NativeJob[]): string {
  const rows = jobs.map(cellsOf).map((cells) => columns.map((name) => cells[name] ?? '').join('|'));
  return table([[header, ...columns.slice(1)].join('|'), ...rows]);
}

function named(jobs: NativeJob[], script: string): NativeJob[] {
  const wanted = / -n (\S+)/.exec(script)?.[1];
  return jobs.filter(({ name }) => name === (wanted ?? name));
}

/** The script passes an id on only if the queue lists its number with that token. */
function controlling(name: string, action: Parameters<Cluster['control']>[0]): Program {
  return {
    name,
    pattern: new RegExp(`${name} \\$ids$`),
    kind: 'control',
    run(cluster, script) {
      for (const [, number, token, slots] of script.matchAll(/'(\d+) (\w+) \d+(?:_\[?([\d,]+))?/g)) {
        const jobs = cluster.queue.filter((job) => job.number === Number(number));
        if (!jobs.some(({ launch }) => launch?.token === token)) continue;
        for (const job of jobs) if (!slots || slots.split(',').includes(`${job.slot}`)) cluster.control(action, job);
      }
      return '';
    },
  };
}

export const slurm: Scheduler = {
  kind: 'slurm',
  sharesFiles: true,
  warns: true,
  mishaps: ['memory', 'walltime', 'preempted', 'requeued', 'nodeFailure', 'killed'],
  lingering: [],
  listedSeconds: 60,
  historySeconds: 2,
  programs: [
    {
      name: 'sbatch',
      pattern: /^sbatch /m,
      kind: 'submit',
      run(cluster, script) {
        const number = cluster.submit(tokenIn(script));
        return number ? `${number}\n` : { status: 1, stderr: 'sbatch: error: QOSMaxSubmitJobPerUserLimit\n' };
      },
    },
    {
      name: 'squeue',
      pattern: /(^|out=\$\()squeue /m,
      kind: 'query',
      run: ({ queue }, script) =>
        listing('JOBID', /-O '(.*?)'/.exec(script)?.[1]?.match(/\w+/g) ?? ['JobID'], named(queue, script)),
    },
    {
      name: 'sacct',
      pattern: /^sacct /m,
      kind: 'query',
      run({ history, keepsHistory }, script) {
        if (!keepsHistory) return { status: 1, stderr: 'Slurm accounting storage is disabled\n' };
        const [, numbers = '', columns = ''] = /-j (\S+).* -o (\S+)/.exec(script) ?? [];
        const jobs = history.filter(({ number }) => numbers.split(',').includes(`${number}`));
        return listing('JobID', columns.split(','), jobs);
      },
    },
    {
      name: 'claim/job',
      pattern: /^cat .*claim\/job/,
      kind: 'query',
      run: ({ folders }, script) =>
        table(
          [...folders].flatMap(([id, { claimedBy }]) =>
            claimedBy && id.startsWith(tokenIn(script)) ? `${claimedBy}` : [],
          ),
        ),
    },
    { name: 'slurm.log', pattern: /^look\(\)/, kind: 'query', run: () => '' },
    controlling('scancel', 'cancel'),
    controlling('scontrol uhold', 'hold'),
    controlling('scontrol release', 'release'),
  ],
};
