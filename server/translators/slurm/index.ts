import { ALL_FEATURES } from '../../model/abilities';
import { type Launch, launchDirectory } from '../../model/launch';
import type { Accepted, SubmitResult } from '../../model/native';
import { brokerOnlyNote, nativeName, refuseUnsupported } from '../directives';
import { ask, lines, quote, quoteAll, script, siteWords, unreadable } from '../shell';
import type { BatchTranslator, Conversation } from '../translator';
import { type Dialect, JOB_FILE, standaloneBody, withdrawByClaim, wrapperFiles } from '../wrapper';
import { cancel, hold, release } from './control';
import { PLAIN_OUTPUT, rowsUnder } from './replies';
import { directives, launchOptions, standaloneOptions } from './request';
import { status } from './status';
import { survey } from './survey';

/** From Slurm 22.05, srun does not take the cpus of each task from the job. */
const SRUN = `srun --ntasks={ranks} --cpus-per-task="\${SLURM_CPUS_PER_TASK:-1}"`;
/** Without an MPI plugin, the ranks that srun starts would not find each other. */
const SRUN_LACKS_MPI = `[ -z "\${SLURM_MPI_TYPE-}" ] && command -v mpiexec >/dev/null && scontrol show config | grep -Eq '^MpiDefault *= *(none|.null.)'`;

const DIALECT: Dialect = {
  index: '$SLURM_ARRAY_TASK_ID',
  mpiLauncher: `$(if ${SRUN_LACKS_MPI}; then echo mpiexec -n {ranks}; else echo ${SRUN}; fi)`,
  // The cpus are listed as 4(x2),3.
  hosts: `scontrol show hostnames "$SLURM_JOB_NODELIST" | awk -v cpus="$SLURM_JOB_CPUS_PER_NODE" '
    BEGIN { split(cpus, runs, ",") }
    left == 0 { left = split(runs[++at], run, "[(]x") > 1 ? run[2] + 0 : 1 }
    { print $1, run[1]; left-- }'`,
};

const TOO_MANY = /(Max|Grp)SubmitJob|temporarily (unable|unavailable)/i;
/** The controller may have queued the job all the same. */
const NO_ANSWER = /timed out|connect|zero bytes|communicat|protocol|unexpected message|standby|configuration source/i;

function accepted(id: string, { jobs }: Launch): Accepted {
  return {
    result: 'accepted',
    nativeIds: jobs.length > 1 ? jobs.map((_, at) => `${id}_${at + 1}`) : [id],
    held: false,
  };
}

function* submit(launch: Launch): Conversation<SubmitResult> {
  // The options are repeated as arguments, which outrank any SBATCH_ variable in the user's profile.
  const reply = yield `cd ${quote(launchDirectory(launch))} || exit
unset LC_ALL SBATCH_WAIT SBATCH_ARRAY_INX
sbatch --parsable --ignore-pbs --chdir="$PWD" ${quoteAll(launchOptions(launch))} ${JOB_FILE}`;
  const reason = siteWords(reply).replace(/sbatch: (error: )?/g, '');
  if (reply.status === 0) {
    const id = /^(\d+)(;\S+)?$/.exec(lines(reply.stdout).at(-1) ?? '')?.[1];
    if (!id) throw unreadable('sbatch', reply.stdout);
    return accepted(id, launch);
  }
  const isRefusal = [1, 255].includes(reply.status) && /^sbatch: /m.test(reply.stderr) && !NO_ANSWER.test(reason);
  if (!isRefusal) throw new Error(reason);
  return { result: TOO_MANY.test(reason) ? 'busy' : 'rejected', reason };
}

/** A job that has left the queue is not looked for in sacct, which many sites lack: its claim shows that it ran. */
function* find(launch: Launch): Conversation<Accepted | undefined> {
  const queue = yield* ask(`${PLAIN_OUTPUT}\nsqueue -a -t all -u "$(id -un)" -n ${nativeName(launch.token)} -o %i`);
  const [queued] = rowsUnder('JOBID', 'squeue', queue).flat();
  const [recorded] = queued
    ? [queued]
    : lines(yield* ask(`cat ${quote(launchDirectory(launch))}/*/claim/job 2>/dev/null || :`));
  const id = recorded && /^\d+/.exec(recorded)?.[0];
  if (recorded && !id) throw unreadable('squeue', recorded);
  return id ? accepted(id, launch) : undefined;
}

export const slurm: BatchTranslator = {
  hasQueue: true,
  listsEndedJobs: true,
  features: () => ALL_FEATURES,
  files: (launch) =>
    wrapperFiles(
      launch,
      { ...DIALECT, prologue: `echo "\${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}" >claim/job` },
      directives(launch.spec, launch.settings, launchOptions(launch)),
    ),
  translate(spec, settings) {
    refuseUnsupported('slurm', spec, settings, ALL_FEATURES);
    return script(
      '#!/bin/bash',
      ...directives(spec, settings, standaloneOptions(spec, settings)),
      brokerOnlyNote(spec, settings),
      standaloneBody(spec, settings, DIALECT),
    );
  },
  survey,
  submit,
  find,
  status,
  cancel,
  hold,
  release,
  withdraw: withdrawByClaim,
};
