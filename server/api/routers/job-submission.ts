import { z } from 'zod';
import type { Explanation } from '../../model/explanation';
import * as field from '../../model/fields';
import { requestFormatOf } from '../../model/formats';
import { inputFiles, type JobFile, jobFile } from '../../model/job-file';
import { BATCH_KINDS } from '../../model/kinds';
import { LIMITS } from '../../model/limits';
import type { Submitted } from '../../model/views';
import { uploadedSizes } from '../../store/uploads';
import { readScript } from '../../translators/read';
import { readRequests } from '../../translators/requests';
import * as inputs from '../inputs';
import { submit } from '../submitting';
import { submitProcedure, userProcedure } from '../trpc';

const job = inputs.document<JobFile>();

export const jobSubmission = {
  submit: submitProcedure
    .input(
      field.fields({
        job,
        inputs: inputFiles.default([]),
        idempotencyKey: inputs.name.optional(),
        requireRunnable: z.boolean().default(false),
      }),
    )
    .mutation(
      ({ ctx, input }): Promise<Submitted> =>
        submit(ctx, { spec: field.validate(jobFile, input.job), inputs: input.inputs }, input),
    ),

  preview: userProcedure
    .input(field.fields({ job, scripts: z.boolean().default(false) }))
    .query(
      ({ ctx, input }): Promise<Explanation> =>
        ctx.engine.preview({ user: ctx.viewer.id, spec: field.validate(jobFile, input.job), scripts: input.scripts }),
    ),

  readScript: userProcedure
    .input(
      field.fields({ text: z.string(), file: inputs.name.default('script'), kind: z.enum(BATCH_KINDS).optional() }),
    )
    .query(({ input: { text, ...options } }) => readScript(text, options)),

  readRequests: userProcedure
    .input(field.fields({ text: z.string(), file: inputs.name.default('request') }))
    .query(({ input: { text, file } }) => readRequests(requestFormatOf(text, file) ?? 'lco', text, Date.now(), file)),
};

export const uploads = {
  /** Knows only the viewer's own uploads, or it would tell what others have stored. */
  missing: userProcedure
    .input(field.fields({ hashes: z.array(inputs.hash).max(LIMITS.inputFiles) }))
    .query(async ({ ctx, input }): Promise<string[]> => {
      const uploaded = await uploadedSizes(ctx.db, ctx.viewer.id, input.hashes);
      return [...new Set(input.hashes)].filter((hash) => !uploaded.has(hash));
    }),
};
