import type { JobSpec } from '@/server/model/job';
import { type JobFile, jobFile } from '@/server/model/job-file';
import { assignments, counts, deadline, lines, shellWords, sweeps, verbatim, words } from '../form/codecs';
import type { FormShape } from '../form/draft';

/** For files in the form that `toJobFile` gives. */
export const JOB_FORM: FormShape<JobSpec, JobFile> = {
  schema: jobFile,
  codecs: {
    script: verbatim,
    setup: verbatim,
    command: shellWords,
    env: assignments,
    sweep: sweeps,
    outputs: lines,
    needs: lines,
    'checkpoint.files': lines,
    'checkpoint.command': verbatim,
    'checkpoint.exitCodes': words,
    after: words,
    modules: words,
    hardware: counts,
    licences: counts,
    deadline,
    'origin.directives': lines,
    'origin.programs': words,
  },
};
