import { z } from 'zod';
import { InputError } from '../../model/errors';
import * as field from '../../model/fields';
import { inputFiles, jobFile } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import {
  type Filling,
  fillTemplate,
  type TemplateDetail,
  type TemplateFile,
  type TemplateRow,
  templateFile,
} from '../../model/template';
import type { Submitted, Viewer } from '../../model/views';
import type { Database } from '../../store/database';
import {
  countTemplates,
  findTemplate,
  listTemplates,
  removeTemplate,
  saveTemplate,
  shareTemplate,
} from '../../store/templates';
import { addUpload, uploadedSizes } from '../../store/uploads';
import { actsFor } from '../auth/permissions';
import { conflict, forbidden, notFound } from '../errors';
import * as inputs from '../inputs';
import { inputFaults, submit } from '../submitting';
import { submitProcedure, userProcedure } from '../trpc';

type Caller = { db: Database; viewer: Viewer };

/** An id, or the name of one's own. A name never leads to another user's, whose script would run unseen. */
const template = field.word;

async function visible({ db, viewer }: Caller, reference: string): Promise<TemplateDetail> {
  const isId = /^\d{1,9}$/.test(reference);
  const found = await findTemplate(db, isId ? { id: Number(reference) } : { ownerId: viewer.id, name: reference });
  if (found && (found.shared || found.owner.id === viewer.id)) return found;
  const namesakes = (await listTemplates(db, viewer.id)).filter(({ name }) => name === reference);
  const hints = namesakes.map(({ id, owner }) => ` ${owner.name} shares one of that name: its id is ${id}.`);
  throw notFound(isId ? `There is no template ${reference}.` : `You have no template "${reference}".${hints.join('')}`);
}

/** Admins may take a shared template down, but not put words in its owner's mouth. */
async function removable(caller: Caller, reference: string): Promise<TemplateDetail> {
  const found = await visible(caller, reference);
  if (!actsFor(caller.viewer, found.owner.id)) throw forbidden(`The template belongs to ${found.owner.name}.`);
  return found;
}

async function sharedSizes(caller: Caller, reference: string | undefined): Promise<[hash: string, size: number][]> {
  return reference ? (await visible(caller, reference)).inputs.map(({ hash, size }) => [hash, size]) : [];
}

export const templates = {
  /** The viewer's own, and those that others share. */
  list: userProcedure.query(({ ctx }): Promise<TemplateRow[]> => listTemplates(ctx.db, ctx.viewer.id)),

  get: userProcedure
    .input(field.fields({ template }))
    .query(({ ctx, input }): Promise<TemplateDetail> => visible(ctx, input.template)),

  /** Adds a template, or overwrites the one that `replaces` names. */
  save: userProcedure
    .input(
      field.fields({
        file: inputs.document<TemplateFile>(),
        inputs: inputFiles.default([]),
        shared: z.boolean().optional(),
        replaces: template.optional(),
        /** A template whose files this one may name without an upload. */
        copies: template.optional(),
      }),
    )
    .mutation(async ({ ctx, input }): Promise<TemplateDetail> => {
      const { db, viewer } = ctx;
      const content = field.validate(templateFile, input.file);
      const old = input.replaces ? await visible(ctx, input.replaces) : undefined;
      if (old && old.owner.id !== viewer.id) throw forbidden(`The template belongs to ${old.owner.name}. Save a copy.`);
      if (!old && (await countTemplates(db, viewer.id)) >= LIMITS.templates) {
        throw conflict(`You already have ${LIMITS.templates} templates. Remove one first.`);
      }
      const hashes = [...new Set(input.inputs.map(({ hash }) => hash))];
      const sizes = new Map([
        ...(await sharedSizes(ctx, input.copies)),
        ...(await uploadedSizes(db, viewer.id, hashes)),
      ]);
      const spec = { inputs: [content.job.inputs ?? []].flat().map(String), workdir: content.job.workdir?.toString() };
      const faults = [...inputFaults({ spec, inputs: input.inputs }, sizes)];
      if (faults.length) throw new InputError(faults.map((message) => ({ path: 'job.inputs', message })));

      const shared = input.shared ?? old?.shared ?? false;
      const id = await saveTemplate(db, { ...content, id: old?.id, ownerId: viewer.id, inputs: input.inputs, shared });
      if (!id) throw conflict(`You already have a template "${content.name}".`);
      return visible(ctx, String(id));
    }),

  share: userProcedure
    .input(field.fields({ template, shared: z.boolean().default(true) }))
    .mutation(async ({ ctx, input }): Promise<void> => {
      await shareTemplate(ctx.db, (await removable(ctx, input.template)).id, input.shared);
    }),

  remove: userProcedure.input(field.fields({ template })).mutation(async ({ ctx, input }): Promise<void> => {
    await removeTemplate(ctx.db, (await removable(ctx, input.template)).id);
  }),

  submit: submitProcedure
    .input(
      field.fields({
        template,
        values: inputs.document<Filling['values']>().optional(),
        sweep: inputs.document<Filling['sweep']>().optional(),
        /** The one that the caller has read. */
        version: inputs.number.optional(),
        idempotencyKey: inputs.name.optional(),
        requireRunnable: z.boolean().default(false),
      }),
    )
    .mutation(async ({ ctx, input }): Promise<Submitted> => {
      const found = await visible(ctx, input.template);
      if ((input.version ?? found.version) !== found.version) {
        throw conflict('The template has changed since you opened it. Reload, and read it again.');
      }
      const spec = field.validate(jobFile, fillTemplate(found, { values: input.values, sweep: input.sweep }));
      // Whoever may run a template may use its files.
      for (const file of found.inputs) await addUpload(ctx.db, ctx.viewer.id, file);
      return submit(ctx, { spec, inputs: found.inputs }, input);
    }),
};
