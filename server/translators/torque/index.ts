// Torque, and the commands with which Slurm imitates it.

import type { Feature } from '../../model/abilities';
import { launchDirectory } from '../../model/launch';
import { present } from '../../model/lists';
import { nativeName, placementOf, refuseUnsupported } from '../directives';
import { accepted, parentOf, printedId } from '../pbs/jobs';
import { askAccount } from '../pbs/queues';
import { NO_OUTPUT, prefixed, standalone } from '../pbs/script';
import { type Control, control, keepPath, type Refusals, refusalOf } from '../qsub';
import { quote } from '../shell';
import type { BatchTranslator, Conversation, SubmittedTask } from '../translator';
import { type Dialect, JOB_FILE, withdrawByClaim, wrapperFiles } from '../wrapper';
import { ARRAY_INDEX, arrayOf, repeatedForSlurm, requests } from './directives';
import { listJobs, status } from './status';
import { survey } from './survey';

const FEATURES: Feature[] = ['cpus', 'nodes', 'mpi', 'memory', 'gpus', 'account', 'qos', 'workdir'];

const REFUSALS: Refusals = {
  reason: /^qsub(?::| can not).*|(?<=sbatch: error: ).*/,
  unknown:
    /cannot connect|unable to contact|communication|timed out|time ?out\)|protocol|end of file|socket|zero bytes/i,
  busy: /Maximum number of jobs|array size too large|Queue is not enabled|(Max|Grp)Submit|temporarily unavailable/,
};

const CONTROL: Control = {
  harmless:
    /Unknown Job Id|nonexistent job id|invalid for state of job|already finished|Invalid job id|no longer pending/i,
  idsPerCall: 500,
  failsSilently: true,
};

/** Slurm's qsub overrides the script's own directives for these. */
const ARGUMENTS = '-j oe -r n';

const dialect = (index: string = ARRAY_INDEX): Dialect => ({
  index,
  mpiLauncher: 'mpiexec -n {ranks}',
  hosts: `if [ -n "\${PBS_NODEFILE-}" ]; then cat "$PBS_NODEFILE"; else srun uname -n; fi | sed 's/$/ 1/'`,
});

function controlling(command: string): (tasks: SubmittedTask[]) => Conversation<void> {
  return (tasks) =>
    control(
      command,
      tasks.map(({ nativeId }) => nativeId),
      CONTROL,
    );
}

export const torque: BatchTranslator = {
  hasQueue: true,
  features: () => FEATURES,
  survey,
  status,
  cancel: controlling('qdel'),
  hold: controlling('qhold -h u'),
  release: controlling('qrls -h u'),
  withdraw: withdrawByClaim,

  translate(spec, settings) {
    refuseUnsupported('torque', spec, settings, FEATURES);
    const array = spec.array && arrayOf(spec.array);
    const directives = present(...requests(spec, settings, placementOf('torque', spec)), array?.directive);
    return standalone(spec, settings, directives, dialect(array?.index));
  },

  files(launch) {
    const { spec, settings, token, jobs } = launch;
    const directives = present(
      '-m n',
      ...requests(spec, settings, launch),
      `-N ${nativeName(token)}`,
      ...NO_OUTPUT,
      '-r n',
      jobs.length > 1 && `-t 1-${jobs.length}`,
    );
    return wrapperFiles(launch, { ...dialect(), prologue: keepPath('PBS_O_PATH') }, [
      ...prefixed(directives),
      ...repeatedForSlurm(directives, spec),
    ]);
  },

  *submit(launch) {
    // Only Slurm's qsub has this option, which submits nothing.
    if (launch.jobs.length > 1 && (yield 'qsub --sbatchline /nonexistent').status === 0) {
      return { result: 'rejected', reason: "Slurm's qsub cannot follow the jobs of an array: set maxArraySize to 1" };
    }
    const reply = yield `cd ${quote(launchDirectory(launch))} && qsub ${ARGUMENTS} ${JOB_FILE}`;
    const id = printedId(reply);
    return id ? accepted(id, launch) : refusalOf(reply, REFUSALS);
  },

  // Slurm has no qselect, and the tables of qstat -u cut names short.
  *find(launch) {
    const { user } = yield* askAccount();
    for (const [id, job] of yield* listJobs([], ['Job_Name', 'Job_Owner'])) {
      const name = job.Job_Name?.replace(/(?<=^gb-\w+)-\d+$/, '');
      if (name === nativeName(launch.token) && job.Job_Owner?.startsWith(`${user}@`)) {
        return accepted(parentOf(id), launch);
      }
    }
    return undefined;
  },
};
