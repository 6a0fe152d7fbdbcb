// Studies that run, or have run, on the server.
import type { Study, StudyPlan, StudyState, StudyView } from '../simulator/study';
import { isUnfinished } from '../simulator/study';
import { json } from './columns';
import type { Database } from './database';

/** A server that has not reported on a study for this long has stopped. */
const SILENCE_MILLISECONDS = 60_000;

const SUMMARY = {
  id: true,
  owner: { select: { id: true, name: true } },
  traceName: true,
  traceHash: true,
  plan: true,
  state: true,
  progress: true,
  error: true,
  createdAt: true,
  reportedAt: true,
} as const;

export async function addSimulation(
  db: Database,
  ownerId: string,
  { trace, plan }: Pick<StudyView, 'trace' | 'plan'>,
): Promise<number> {
  const now = new Date();
  const data = { ownerId, traceName: trace.name, traceHash: trace.hash, plan: json(plan) };
  return (await db.simulation.create({ data: { ...data, createdAt: now, reportedAt: now }, select: { id: true } })).id;
}

/** The latest first. */
export async function listSimulations(db: Database, where: { id?: number; ownerId?: string }): Promise<StudyView[]> {
  const rows = await db.simulation.findMany({ where, select: SUMMARY, orderBy: { id: 'desc' } });
  return rows.map(({ traceName, traceHash, plan, createdAt, reportedAt, ...row }) => {
    const state = row.state as StudyState;
    const isOrphan = isUnfinished(state) && Date.now() - Number(reportedAt) > SILENCE_MILLISECONDS;
    return {
      ...row,
      trace: { name: traceName, hash: traceHash },
      plan: plan as unknown as StudyPlan,
      state: isOrphan ? 'failed' : state,
      error: isOrphan ? 'The server stopped before the simulation ended.' : row.error,
      createdAt: Number(createdAt),
    };
  });
}

export async function simulationResult(db: Database, id: number): Promise<Study | null> {
  const row = await db.simulation.findUnique({ where: { id }, select: { result: true } });
  return (row?.result ?? null) as unknown as Study | null;
}

export type SimulationReport = Partial<Pick<StudyView, 'state' | 'progress' | 'error'> & { result: Study }>;

/** False, and nothing changes, once the study has ended or has been removed. */
export async function reportSimulation(db: Database, id: number, report: SimulationReport): Promise<boolean> {
  const { count } = await db.simulation.updateMany({
    where: { id, state: { in: ['queued', 'running'] } },
    data: { ...report, result: report.result && json(report.result), reportedAt: new Date() },
  });
  return count > 0;
}

export async function removeSimulations(db: Database, ids: number[]): Promise<void> {
  await db.simulation.deleteMany({ where: { id: { in: ids } } });
}
