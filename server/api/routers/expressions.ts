import type { ExpressionTrial } from '../../model/expression-trial';
import * as field from '../../model/fields';
import { type JobFile, jobFile } from '../../model/job-file';
import * as inputs from '../inputs';
import { userProcedure } from '../trpc';

export const expressions = {
  /** `job` holds the requirements, the rank and whatever they read of the job. It needs no command. */
  match: userProcedure
    .input(field.fields({ job: inputs.document<JobFile>() }))
    .query(({ ctx: { engine, viewer }, input: { job } }): Promise<ExpressionTrial> => {
      const spec = field.validate(jobFile, { ...job, command: undefined, script: 'true' });
      return engine.tryExpressions({ user: viewer, spec });
    }),
};
