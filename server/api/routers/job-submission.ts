import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { InputError, type Problem } from '../../model/errors';
import type { Explanation } from '../../model/explanation';
import * as field from '../../model/fields';
import { jobId } from '../../model/ids';
import { inputFiles, type JobFile, jobFile } from '../../model/job-file';
import { BATCH_KINDS } from '../../model/kinds';
import { LIMITS } from '../../model/limits';
import type { Submitted, Viewer } from '../../model/views';
import type { Database } from '../../store/database';
import { ownersOf } from '../../store/jobs';
import { addSubmission, type Definition, definitionOf, submissionWithKey } from '../../store/submissions';
import { uploadedSizes } from '../../store/uploads';
import { readScript } from '../../translators/read';
import { checkAdmission } from '../admission';
import { actsFor } from '../auth/permissions';
import { conflict, invalid, unlessAway } from '../errors';
import * as inputs from '../inputs';
import { submitProcedure, userProcedure } from '../trpc';
import { statusOf } from './job-queue';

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
    .mutation(async ({ ctx: { db, engine, viewer }, input }): Promise<Submitted> => {
      const { idempotencyKey, requireRunnable } = input;
      const definition = { spec: field.validate(jobFile, input.job), inputs: input.inputs };
      const objection = async (): Promise<string | null> => {
        const preview = await unlessAway(engine.preview({ user: viewer.id, spec: definition.spec, scripts: false }));
        return preview && !preview.runnable ? preview.summary : null;
      };
      const earlier = (): Promise<number | undefined> => repeated(db, viewer, idempotencyKey, definition);

      let id = await earlier();
      if (!id) {
        await checkAdmission(db, viewer, definition.spec);
        await checkReferences(db, viewer, definition);
        const refusal = requireRunnable && (await objection());
        if (refusal) throw invalid('', refusal);
        id = (await addSubmission(db, { ...definition, ownerId: viewer.id, idempotencyKey })) ?? (await earlier());
        if (!id) throw new Error('A submission was neither stored nor found by its key.');
      }
      // The job is stored: whatever goes wrong from here on, its owner must learn its id.
      await engine.wake().catch(() => undefined);
      const warning = requireRunnable ? null : await objection().catch(() => null);
      return { ...(await statusOf(db, viewer, jobId(id))), warning };
    }),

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

/** The submission that this one repeats. */
async function repeated(
  db: Database,
  viewer: Viewer,
  key: string | undefined,
  definition: Definition,
): Promise<number | undefined> {
  const id = key === undefined ? undefined : await submissionWithKey(db, viewer.id, key);
  if (id && !isDeepStrictEqual(await definitionOf(db, id), JSON.parse(JSON.stringify(definition)))) {
    throw conflict(`The idempotency key was already used for job ${id}, which differs from this one.`);
  }
  return id;
}

async function checkReferences(db: Database, viewer: Viewer, { spec, inputs: files }: Definition): Promise<void> {
  const problems: Problem[] = [];
  const owners = await ownersOf(db, spec.after);
  for (const id of spec.after) {
    const ownerId = owners.get(id);
    if (!ownerId) problems.push({ path: 'after', message: `there is no job ${id}` });
    else if (!actsFor(viewer, ownerId)) problems.push({ path: 'after', message: `job ${id} belongs to another user` });
  }

  const refuseInputs = (message: string): number => problems.push({ path: 'inputs', message });
  const sizes = await uploadedSizes(
    db,
    viewer.id,
    files.map(({ hash }) => hash),
  );
  for (const { path, hash, size } of files) {
    if (!sizes.has(hash)) refuseInputs(`"${path}" has not been uploaded`);
    else if (sizes.get(hash) !== size)
      refuseInputs(`"${path}" was uploaded with ${sizes.get(hash)} bytes, not ${size}`);
  }
  if (spec.inputs.length && !files.length) refuseInputs(`no file was uploaded for "${spec.inputs[0]}"`);
  if (spec.workdir && files.length) refuseInputs('cannot go with workdir');
  if (problems.length) throw new InputError(problems);
}
