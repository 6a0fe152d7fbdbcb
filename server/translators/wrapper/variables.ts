// A job's environment. The text reads the shell variables gb_index (in an array), gb_node and gb_task.

import { arrayIndices } from '../../model/array';
import { cpusPerRank, type JobSpec, jobName, nodeCount, rankCount } from '../../model/job';
import type { BatchKind } from '../../model/kinds';
import type { Launch } from '../../model/launch';
import { type Sweep, strideOf } from '../../model/sweep';
import { MiB } from '../../model/units';
import { isShellOwn } from '../../model/variables';
import { ranksPerNode } from '../directives';
import { quote, script } from '../shell';
import type { Dialect } from './dialect';
import { startsRanks } from './software';

/** Values are shell words. */
type Values = Record<string, string | number | false | undefined>;

interface Facts {
  spec: JobSpec;
  /** Expands, inside double quotes, to a number that all jobs of an array share. */
  id: string;
  name: string;
  array?: { first: number; last: number; step: number; count: number };
  /** Prints each host once, with its cpus. */
  hosts: string;
  /** A word that expands to their number. */
  hostCount: string | number;
}

const present = (values: Values): [string, unknown][] =>
  Object.entries(values).filter(([, value]) => value !== undefined && value !== false);

const set = (values: Values): string => script(...present(values).map(([name, value]) => `export ${name}=${value}`));

/** For what describes the allocation: srun, qrsh and mpirun need the scheduler's own values where it gives them. */
const unlessSet = (values: Values): string =>
  script(...present(values).map(([name, value]) => `[ -n "\${${name}-}" ] || export ${name}=${value}`));

const fileUnlessSet = (name: string, command: string): string =>
  `[ -n "\${${name}-}" ] || { ${command} >"$gb_task/${name}"; export ${name}="$gb_task/${name}"; }`;

const SCRATCH = `[ -n "\${TMPDIR-}" ] || { mkdir -p "$gb_task/tmp"; export TMPDIR="$gb_task/tmp"; }`;

function slurm({ spec, id, name, array, hosts, hostCount }: Facts): string {
  const ranks = rankCount(spec);
  const jobId = array ? `"${id}000$gb_index"` : `"${id}"`;
  // MPI libraries take the two old spellings as a sign that srun works, so only a script that reads them gets them.
  const ifRead = (variable: string, value: string): Values => ({
    [variable]: spec.script?.includes(variable) && value,
  });
  return script(
    set({ SLURM_SUBMIT_DIR: '"$PWD"', SLURM_JOB_NAME: name }),
    array &&
      set({
        SLURM_ARRAY_JOB_ID: `"${id}"`,
        SLURM_ARRAY_TASK_ID: '"$gb_index"',
        SLURM_ARRAY_TASK_MIN: array.first,
        SLURM_ARRAY_TASK_MAX: array.last,
        SLURM_ARRAY_TASK_STEP: array.step,
        SLURM_ARRAY_TASK_COUNT: array.count,
      }),
    unlessSet({
      SLURM_JOB_ID: jobId,
      SLURM_JOB_NODELIST: `"$(${hosts} | cut -d ' ' -f 1 | paste -s -d , -)"`,
      SLURM_JOB_NUM_NODES: hostCount,
      SLURM_NNODES: '"$SLURM_JOB_NUM_NODES"',
      SLURM_NTASKS: ranks,
      SLURM_NPROCS: ranks,
      SLURM_NTASKS_PER_NODE: ranksPerNode(spec),
      SLURM_GPUS_ON_NODE: spec.gpus?.count,
      SLURM_JOB_CPUS_PER_NODE: `"$(${hosts} | cut -d ' ' -f 2 | paste -s -d , -)"`,
      ...(!startsRanks(spec) && { SLURM_PROCID: 0, SLURM_NODEID: 0, SLURM_LOCALID: 0 }),
      SLURM_CPUS_PER_TASK: cpusPerRank(spec),
      SLURM_CPUS_ON_NODE: nodeCount(spec) === 1 ? spec.cpus : `"$(${hosts} | awk 'NR == 1 { print $2 }')"`,
      SLURM_MEM_PER_NODE: spec.memoryBytes && Math.ceil(spec.memoryBytes / MiB),
      SLURM_MEM_PER_CPU: spec.memoryPerCpuBytes && Math.ceil(spec.memoryPerCpuBytes / MiB),
      SLURM_SUBMIT_HOST: '"$gb_node"',
      SLURMD_NODENAME: '"$gb_node"',
      ...ifRead('SLURM_JOBID', '"$SLURM_JOB_ID"'),
      ...ifRead('SLURM_NODELIST', '"$SLURM_JOB_NODELIST"'),
    }),
  );
}

/** `cpusPerLine`: the node file names a host once for each rank in PBS, and once for each cpu in Torque. */
function pbs({ spec, id, name, array, hosts, hostCount }: Facts, cpusPerLine: number): string {
  const index = array && '"$gb_index"';
  return script(
    set({ PBS_O_WORKDIR: '"$PWD"', PBS_JOBNAME: name, PBS_ARRAY_INDEX: index, PBS_ARRAYID: index }),
    fileUnlessSet('PBS_NODEFILE', `${hosts} | awk '{ for (n = 0; n < $2; n += ${cpusPerLine}) print $1 }'`),
    unlessSet({
      PBS_JOBID: array ? `"${id}[$gb_index]"` : `"${id}"`,
      PBS_ARRAY_ID: array && `"${id}[]"`,
      PBS_O_HOME: '"$HOME"',
      PBS_O_HOST: '"$gb_node"',
      PBS_O_PATH: '"$PATH"',
      PBS_NP: spec.cpus,
      PBS_NUM_NODES: hostCount,
      PBS_NUM_PPN: `$((${spec.cpus} / PBS_NUM_NODES))`,
      NCPUS: cpusPerRank(spec),
    }),
    SCRATCH,
  );
}

function sge({ spec, id, name, array, hosts, hostCount }: Facts): string {
  return script(
    set({
      SGE_O_WORKDIR: '"$PWD"',
      SGE_CWD_PATH: '"$PWD"',
      JOB_NAME: name,
      SGE_TASK_ID: array ? '"$gb_index"' : 'undefined',
      SGE_TASK_FIRST: array?.first ?? 'undefined',
      SGE_TASK_LAST: array?.last ?? 'undefined',
      SGE_TASK_STEPSIZE: array?.step ?? 'undefined',
    }),
    spec.cpus > 1 && fileUnlessSet('PE_HOSTFILE', `${hosts} | awk '{ print $1, $2, "all.q@" $1, "UNDEFINED" }'`),
    unlessSet({
      JOB_ID: `"${id}"`,
      NSLOTS: spec.cpus,
      NHOSTS: hostCount,
      SGE_O_HOME: '"$HOME"',
      HOSTNAME: '"$gb_node"',
    }),
    SCRATCH,
  );
}

const ORIGINS: Record<BatchKind, (facts: Facts) => string> = {
  slurm,
  pbs: (facts) => script(pbs(facts, cpusPerRank(facts.spec)), unlessSet({ OMP_NUM_THREADS: '"$NCPUS"' })),
  torque: (facts) => pbs(facts, 1),
  sge,
  condor: ({ spec }) => unlessSet({ _CONDOR_SCRATCH_DIR: '"$PWD"', OMP_NUM_THREADS: spec.cpus }),
};

const ADD_UP = `awk '!($1 in n) { order[++hosts] = $1 } { n[$1] += $2 } END { while (at++ < hosts) print order[at], n[order[at]] }'`;

function factsOf(spec: JobSpec, dialect: Dialect, id: string): Facts {
  const hosts =
    dialect.hosts && nodeCount(spec) !== 1 ? `{ ${dialect.hosts}; } | ${ADD_UP}` : `echo "$gb_node ${spec.cpus}"`;
  const indices = spec.array && arrayIndices(spec.array);
  return {
    spec,
    id,
    name: quote(jobName(spec)),
    array: indices && {
      first: indices[0] ?? 0,
      last: indices.at(-1) ?? 0,
      step: spec.array?.ranges[0]?.step ?? 1,
      count: indices.length,
    },
    hosts,
    hostCount: nodeCount(spec) ?? `"$(${hosts} | grep -c .)"`,
  };
}

/** Each value is there once, however many jobs the sweep makes. */
function swept(sweep: Sweep): string {
  return sweep
    .flatMap(({ name, values }, place) => [
      `case $((($gb_index - 1) / ${strideOf(sweep, place)} % ${values.length})) in`,
      ...values.map((value, at) => `  ${at}) export ${name}=${quote(value)} ;;`),
      'esac',
    ])
    .join('\n');
}

/** A word that expands to the job's id, which in a workflow holds its task's name. */
function idOf({ jobs: [first] }: Launch): string | undefined {
  return first && (first.index === undefined ? quote(first.id) : `${quote(first.id.replace(/\d+$/, ''))}"$gb_index"`);
}

/** `launch` is absent in a stand-alone script, where a process id stands in for the job's. */
export function variables(spec: JobSpec, dialect: Dialect, launch?: Launch): string {
  return script(
    set({
      GRIDBROKER_JOB: launch && idOf(launch),
      GRIDBROKER_INDEX: spec.array && '"$gb_index"',
      GRIDBROKER_CPUS: spec.cpus,
    }),
    spec.origin && ORIGINS[spec.origin.kind](factsOf(spec, dialect, `${launch?.submission ?? '$$'}`)),
    ...Object.entries(spec.env).map(([name, value]) => !isShellOwn(name) && `export ${name}=${quote(value)}`),
    spec.sweep && swept(spec.sweep),
  );
}
