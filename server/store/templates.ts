import type { StoredFile } from '../model/job';
import type { Template, TemplateDetail, TemplateRow } from '../model/template';
import { isDuplicate, json } from './columns';
import type { Database, Prisma } from './database';

const ROW = {
  id: true,
  name: true,
  description: true,
  parameters: true,
  shared: true,
  version: true,
  savedAt: true,
  owner: { select: { id: true, name: true } },
} as const;

function toRow(row: Prisma.TemplateGetPayload<{ select: typeof ROW }>): TemplateRow {
  const { description, parameters, savedAt, ...same } = row;
  return {
    ...same,
    description: description ?? undefined,
    parameters: JSON.parse(parameters),
    savedAt: Number(savedAt),
  };
}

/** The user's own and the shared ones, by name. */
export async function listTemplates(db: Database, userId: string): Promise<TemplateRow[]> {
  const where = { OR: [{ ownerId: userId }, { shared: true }] };
  return (await db.template.findMany({ where, select: ROW, orderBy: [{ name: 'asc' }, { id: 'asc' }] })).map(toRow);
}

export async function findTemplate(
  db: Database,
  where: { id: number } | { ownerId: string; name: string },
): Promise<TemplateDetail | undefined> {
  const found = await db.template.findFirst({ where, select: { ...ROW, job: true, inputs: true } });
  if (!found) return undefined;
  const { job, inputs, ...row } = found;
  return { ...toRow(row), job: JSON.parse(job), inputs: inputs as unknown as StoredFile[] };
}

export function countTemplates(db: Database, ownerId: string): Promise<number> {
  return db.template.count({ where: { ownerId } });
}

export interface Saving extends Template {
  /** Of the template to replace. */
  id?: number;
  ownerId: string;
  inputs: StoredFile[];
  shared: boolean;
}

/** Undefined when the owner has another of this name. */
export async function saveTemplate(db: Database, saving: Saving): Promise<number | undefined> {
  const { id, description = null, parameters, job, inputs, ...same } = saving;
  const texts = { parameters: JSON.stringify(parameters), job: JSON.stringify(job) };
  const data = { ...same, ...texts, description, inputs: json(inputs), savedAt: new Date() };
  try {
    const saved = id
      ? db.template.update({ where: { id }, data: { ...data, version: { increment: 1 } } })
      : db.template.create({ data });
    return (await saved).id;
  } catch (error) {
    if (isDuplicate(error)) return undefined;
    throw error;
  }
}

export async function shareTemplate(db: Database, id: number, shared: boolean): Promise<void> {
  await db.template.updateMany({ where: { id }, data: { shared } });
}

export async function removeTemplate(db: Database, id: number): Promise<void> {
  await db.template.deleteMany({ where: { id } });
}
