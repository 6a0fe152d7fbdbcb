// OpenPBS and PBS Professional.

import type { Feature } from '../../model/abilities';
import { cpusPerRank, type JobSpec } from '../../model/job';
import { launchDirectory } from '../../model/launch';
import { present } from '../../model/lists';
import { nativeName, placementOf, refuseUnsupported } from '../directives';
import { type Control, control, joinRanges, keepPath, type Refusals, refusalOf } from '../qsub';
import { quote, siteWords } from '../shell';
import type { BatchTranslator, Conversation, SubmittedTask } from '../translator';
import { type Dialect, JOB_FILE, withdrawByClaim, wrapperFiles } from '../wrapper';
import { arrayOf, requests } from './directives';
import { accepted, parentOf, parentsOf, printedId, sequenceOf } from './jobs';
import { NO_OUTPUT, prefixed, standalone } from './script';
import { listJobs, status } from './status';
import { survey } from './survey';

const FEATURES: Feature[] = ['cpus', 'nodes', 'mpi', 'memory', 'gpus', 'account', 'workdir'];

const REFUSALS: Refusals = {
  reason: /^qsub: .*/,
  unknown: /cannot connect|communication|timed out|protocol|end of (file|message)|system error|shutting down/i,
  busy: /Maximum number of jobs|would exceed|Array job exceeds|Queue is not enabled/,
};

const CONTROL: Control = {
  harmless: /Unknown Job Id|Job has finished|Request invalid for state of job/,
  // OpenPBS 23's qdel can crash on a list that mixes subjobs and unknown jobs.
  idsPerCall: 1,
};

const dialect = (spec: JobSpec, index = '$PBS_ARRAY_INDEX'): Dialect => ({
  index,
  mpiLauncher: 'mpiexec -n {ranks}',
  hosts: `sed 's/$/ ${cpusPerRank(spec)}/' "$PBS_NODEFILE"`,
});

export const pbs: BatchTranslator = {
  hasQueue: true,
  features: () => FEATURES,
  survey,
  status,
  withdraw: withdrawByClaim,

  translate(spec, settings) {
    refuseUnsupported('pbs', spec, settings, FEATURES);
    const array = spec.array && arrayOf(spec.array, spec.rerun);
    const directives = present(...requests(spec, settings, placementOf('pbs', spec)), array?.directive);
    return standalone(spec, settings, directives, dialect(spec, array?.index));
  },

  files(launch) {
    const { spec, settings, token, jobs } = launch;
    const directives = [
      ...requests(spec, settings, launch),
      `-N ${nativeName(token)}`,
      ...NO_OUTPUT,
      // An array must be rerunnable. A rerun finds the claim taken.
      ...(jobs.length > 1 ? [`-J 1-${jobs.length}`, '-r y'] : ['-r n']),
    ];
    // By default PBS mails the owner of every job that it aborts.
    return wrapperFiles(
      launch,
      { ...dialect(spec), prologue: keepPath('PBS_O_PATH') },
      prefixed(['-m n', ...directives]),
    );
  },

  *submit(launch) {
    const reply = yield `cd ${quote(launchDirectory(launch))} && qsub ${JOB_FILE}`;
    const id = printedId(reply);
    return id ? accepted(id, launch) : refusalOf(reply, REFUSALS);
  },

  *find(launch) {
    // A server without a history refuses -x, with status 0.
    for (const command of ['qselect', 'qselect -x']) {
      const reply = yield `${command} -u "$(id -un)" -N ${nativeName(launch.token)}`;
      const id = printedId(reply);
      if (id) return accepted(id, launch);
      const isNone = reply.status === 0 && !reply.stdout.trim() && !/^qselect: (?!.*job history)/m.test(reply.stderr);
      if (!isNone) throw new Error(siteWords(reply));
    }
    return undefined;
  },

  *cancel(tasks) {
    const ids = tasks.map(({ nativeId }) => nativeId);
    yield* control('qdel', joinRanges(ids, /^(\d+\[)(\d+)(\].*)$/), CONTROL);
  },

  *hold(tasks) {
    yield* control('qhold', yield* wholeJobs(tasks), CONTROL);
  },

  *release(tasks) {
    yield* control('qrls', yield* wholeJobs(tasks), CONTROL);
  },
};

/** PBS holds an array only as a whole, which must not catch jobs that nobody asked to hold. */
function* wholeJobs(tasks: SubmittedTask[]): Conversation<string[]> {
  const asked = new Set(tasks.map(({ nativeId }) => sequenceOf(nativeId)));
  const parents = parentsOf(tasks);
  const { jobs } = yield* listJobs(parents.filter((id) => id.includes('[]')));
  for (const [id, job] of jobs) {
    if (id !== parentOf(id) && job.job_state === 'Q' && !asked.has(id)) {
      throw new Error(`PBS can hold or release only all the waiting jobs of the array ${parentOf(id)} at once`);
    }
  }
  return parents;
}
