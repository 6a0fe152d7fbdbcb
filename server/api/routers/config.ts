import { z } from 'zod';
import { choicesFor } from '../../model/admission';
import { localTimeZone } from '../../model/calendar';
import { merge, partFile, type Tree, type WholeFile } from '../../model/configuration/merge';
import { SECTION_NAMES } from '../../model/configuration/schema';
import * as field from '../../model/fields';
import type { AuditEntry, Choices, Reconfigured } from '../../model/sharing-views';
import type { Page, Viewer } from '../../model/views';
import { auditPage } from '../../store/audit';
import { loadConfiguration } from '../../store/configuration';
import type { Audit } from '../audit';
import { type Edit, editConfiguration, exportConfiguration } from '../configuration';
import { notFound } from '../errors';
import * as inputs from '../inputs';
import { adminProcedure, type Context, userProcedure } from '../trpc';
import { wake } from '../wake';

export const config = {
  export: adminProcedure.query(({ ctx }): Promise<WholeFile> => exportConfiguration(ctx.db)),

  /** In force while the configuration names none. */
  serverTimeZone: userProcedure.query((): string => localTimeZone()),

  choices: userProcedure.query(
    async ({ ctx }): Promise<Choices> => choicesFor((await loadConfiguration(ctx.db)).policy, ctx.viewer.id),
  ),

  /** With `replace`, whatever the file lacks is removed, except resources: their logins and keys would go too. */
  import: adminProcedure
    .input(
      field.fields({
        config: inputs.document<Tree>(),
        replace: z.boolean().default(false),
        dryRun: z.boolean().default(false),
      }),
    )
    .mutation(({ ctx, input: { config, replace, dryRun } }): Promise<Reconfigured> => {
      const part = field.validate(partFile, config);
      const isLeftOut = ({ name }: Tree): boolean => !(part.resources as Tree[])?.some((entry) => entry.name === name);
      const apply = (before: WholeFile): Tree =>
        merge(replace ? { resources: before.resources?.filter(isLeftOut) } : before, part);
      return reconfigure(ctx, { part, apply, dryRun });
    }),

  remove: adminProcedure
    .input(field.fields({ section: z.enum(SECTION_NAMES), name: field.word }))
    .mutation(({ ctx, input: { section, name } }): Promise<Reconfigured> => {
      function apply(before: WholeFile): Tree {
        const entries: Tree[] = before[section] ?? [];
        if (!entries.some((entry) => entry.name === name)) throw notFound(`There is no "${name}" under ${section}.`);
        return merge({ ...before, [section]: entries.filter((entry) => entry.name !== name) }, {});
      }
      return reconfigure(ctx, { part: {}, apply });
    }),
};

async function reconfigure(ctx: Context & { viewer: Viewer; audit: Audit }, edit: Edit): Promise<Reconfigured> {
  const changes = await editConfiguration(ctx.db, ctx.viewer, edit);
  await ctx.audit.describe(edit.dryRun ? 'A dry run.' : changes.join('\n') || 'Nothing changed.');
  return { changes, applied: !edit.dryRun && (await wake(ctx.engine)) };
}

export const audit = {
  list: adminProcedure
    .input(
      field
        .fields({ cursor: field.wholeNumber(1, 2 ** 31 - 1).nullish(), limit: z.int().min(1).max(1000).default(50) })
        .prefault({}),
    )
    .query(({ ctx, input }): Promise<Page<AuditEntry>> => auditPage(ctx.db, input.limit, input.cursor ?? undefined)),
};
