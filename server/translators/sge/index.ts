// Grid Engine: Sun's, and its descendants.

import type { Feature } from '../../model/abilities';
import { type Launch, launchDirectory } from '../../model/launch';
import { present } from '../../model/lists';
import type { Accepted } from '../../model/native';
import type { SiteSettings } from '../../model/settings';
import { brokerOnlyNote, extraDirectives, nativeName, placementOf, refuseUnsupported } from '../directives';
import { type Control, control, joinRanges, keepPath, plainName, type Refusals, refusalOf } from '../qsub';
import { lines, quote, script } from '../shell';
import type { BatchTranslator, Conversation, SubmittedTask } from '../translator';
import { type Dialect, JOB_FILE, standaloneBody, withdrawByClaim, wrapperFiles } from '../wrapper';
import { askAccounting } from './accounting';
import { arrayOf, requests, USUAL_NAMES } from './directives';
import { listJobs, status } from './status';
import { survey } from './survey';

const REFUSALS: Refusals = {
  reason: /^(?:Unable to |qsub: |job rejected|denied|ERROR).*/,
  unknown: /commlib|unable to (send|contact)|failed receiving|gdi|timeout|qsub:.* not found|can(no|')t cd/i,
  busy: /jobs are allowed per|more than \d+ tasks/,
};

const CONTROL: Control = {
  harmless: /does not exist|do not exist|has (deleted|registered)|already in deletion|modified hold/,
  idsPerCall: 500,
};

const dialect = (index = '$SGE_TASK_ID'): Dialect => ({
  index,
  mpiLauncher: 'mpiexec -n {ranks}',
  hosts: `cut -d ' ' -f 1,2 "$PE_HOSTFILE"`,
});

const prefixed = (directives: string[]): string[] => directives.map((directive) => `#$ ${directive}`);

/** A job cannot ask for a number of nodes: its parallel environment decides that. */
function features({ parallelEnvironment, mpiEnvironment, gpuAttribute }: SiteSettings): Feature[] {
  return [
    ...(['memory', 'account', 'workdir'] as const),
    ...(parallelEnvironment || mpiEnvironment ? (['cpus', 'mpi'] as const) : []),
    ...(gpuAttribute ? (['gpus'] as const) : []),
  ];
}

function accepted(number: string, { jobs }: Launch): Accepted {
  const nativeIds = jobs.length > 1 ? jobs.map((_, at) => `${number}.${at + 1}`) : [number];
  return { result: 'accepted', nativeIds, held: false };
}

/** `-w e` refuses a job that could never start, but also any that asks for a measured value such as mem_free. */
function canBeVerified({ spec, settings }: Launch): boolean {
  const { memoryAttribute = USUAL_NAMES.memoryAttribute, diskAttribute } = settings;
  return /^[hs]_/.test(memoryAttribute) && !diskAttribute && !extraDirectives('sge', spec, settings).length;
}

/** By name, which holds the token, since an id may have gone to another job. */
function controlling(command: string): (tasks: SubmittedTask[]) => Conversation<void> {
  return (tasks) => {
    const names = tasks.map(({ nativeId, token }) => nativeId.replace(/^\d+/, nativeName(token)));
    const jobs = joinRanges(names, /^(.*\.)(\d+)$/).map((job) => {
      const [name = '', range] = job.split('.');
      return range ? [name, '-t', range] : name;
    });
    return control(command, jobs, CONTROL);
  };
}

export const sge: BatchTranslator = {
  hasQueue: true,
  features,
  survey,
  status,
  cancel: controlling('qdel'),
  hold: controlling('qhold'),
  release: controlling('qrls'),
  withdraw: withdrawByClaim,

  translate(spec, given) {
    const settings = { ...USUAL_NAMES, ...given };
    refuseUnsupported('sge', spec, settings, features(settings));
    const array = spec.array && arrayOf(spec.array);
    const directives = present(
      spec.name && `-N ${plainName(spec.name, /^[^a-z_]|^(all|none|template)$/i)}`,
      ...requests(spec, settings, placementOf('sge', spec)),
      ...(array?.directives ?? []),
      !spec.rerun && '-r n',
      '-S /bin/bash',
      '-cwd',
    );
    const body = standaloneBody(spec, settings, dialect(array?.index));
    return script('#!/bin/bash', ...prefixed(directives), brokerOnlyNote(spec, settings), body);
  },

  files(launch) {
    const { spec, settings, token, jobs } = launch;
    const directives = present(
      canBeVerified(launch) && '-w e',
      ...requests(spec, settings, launch),
      `-N ${nativeName(token)}`,
      jobs.length > 1 && `-t 1-${jobs.length}`,
      `-wd ${launchDirectory(launch)}`,
      '-S /bin/sh',
      '-r n',
      // The wrapper keeps the logs itself.
      '-j y',
      '-o /dev/null',
    );
    return wrapperFiles(launch, { ...dialect(), prologue: keepPath('SGE_O_PATH') }, prefixed(directives));
  },

  *submit(launch) {
    const reply = yield `cd ${quote(launchDirectory(launch))} && qsub -terse ${JOB_FILE}`;
    // Warnings come first, and an array's id ends in its range.
    const [, number] = /^(\d+)(\.[\d:-]+)?$/.exec(lines(reply.stdout).at(-1) ?? '') ?? [];
    return number && reply.status === 0 ? accepted(number, launch) : refusalOf(reply, REFUSALS);
  },

  *find(launch) {
    const live = (yield* listJobs()).find((job) => job.JB_name === nativeName(launch.token));
    const number = live?.JB_job_number ?? [...(yield* askAccounting([launch.token])).values()][0]?.jobnumber;
    return number ? accepted(number, launch) : undefined;
  },
};
