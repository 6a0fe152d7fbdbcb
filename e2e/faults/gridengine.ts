import type { Cluster, Ending, NativeJob } from './cluster';
import { type Program, type Scheduler, table, tokenIn } from './scheduler';

const LETTERS = { pending: 'qw', held: 'hqw', running: 'r', suspended: 's', ended: '' };
const FAILED: Partial<Record<Ending, number>> = { memory: 37, nodeFailure: 21, killed: 100, cancelled: 100 };

function element({ number, name, state, slot, isArray }: NativeJob): string {
  const fields = `<JB_job_number>${number}</JB_job_number><JB_name>${name}</JB_name><state>${LETTERS[state]}</state>`;
  return `<job_list>${fields}${isArray ? `<tasks>${slot}</tasks>` : ''}</job_list>`;
}

function record({ number, name, slot, isArray, ending = 'exit', status }: NativeJob): string[] {
  const end = [`failed ${FAILED[ending] ?? 0}`, `exit_status ${ending === 'exit' ? status : 137}`];
  return ['qname main', `jobname ${name}`, `jobnumber ${number}`, `taskid ${isArray ? slot : 'undefined'}`, ...end];
}

function controlling(name: string, action: Parameters<Cluster['control']>[0]): Program {
  return {
    name,
    pattern: new RegExp(`^${name} `, 'm'),
    kind: 'control',
    run(cluster, script) {
      for (const [, jobName, first, last = first] of script.matchAll(/ (gb-\w+)(?: -t (\d+)(?:-(\d+))?)?/g)) {
        const isInRange = ({ slot }: NativeJob): boolean => !first || (slot >= Number(first) && slot <= Number(last));
        for (const job of cluster.queue) if (job.name === jobName && isInRange(job)) cluster.control(action, job);
      }
      return '';
    },
  };
}

export const gridEngine: Scheduler = {
  kind: 'sge',
  sharesFiles: true,
  warns: false,
  mishaps: ['memory', 'requeued', 'nodeFailure', 'killed'],
  lingering: [],
  listedSeconds: 0,
  historySeconds: 15,
  programs: [
    {
      name: 'qsub',
      pattern: /qsub -terse/,
      kind: 'submit',
      run(cluster, script) {
        const number = cluster.submit(tokenIn(script));
        return number ? `${number}\n` : { status: 25, stderr: 'Unable to run job: only 9 jobs are allowed per user\n' };
      },
    },
    {
      name: 'qstat',
      pattern: /qstat -xml/,
      kind: 'query',
      run: ({ queue }) => table(['<job_info>', '<job_info>', ...queue.map(element), '</job_info>', '</job_info>']),
    },
    {
      name: 'qacct',
      pattern: / qacct /,
      kind: 'query',
      run: ({ history }, script) =>
        table(history.filter(({ name, run }) => script.includes(name) && run).flatMap(record)),
    },
    { name: 'qconf', pattern: /qconf -sq/, kind: 'query', run: () => 'qname main\nh_rt INFINITY\n' },
    controlling('qdel', 'cancel'),
    controlling('qhold', 'hold'),
    controlling('qrls', 'release'),
  ],
};
