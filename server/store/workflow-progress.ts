import { taskName } from '../model/ids';
import type { JobState } from '../model/states';
import type { StateCounts } from '../model/views';
import type { WorkflowPlan } from '../model/workflow';
import type { Database } from './database';

/** By the task's name. */
export async function taskCounts(db: Database, submissionId: number): Promise<Map<string, StateCounts>> {
  const counts = new Map<string, StateCounts>();
  for (const group of await db.job.groupBy({ by: ['taskId', 'state'], where: { submissionId }, _count: true })) {
    const name = taskName(group.taskId ?? '');
    counts.set(name, { ...counts.get(name), [group.state as JobState]: group._count });
  }
  return counts;
}

/** Oldest first. */
export async function planHistory(db: Database, id: number): Promise<Pick<WorkflowPlan, 'at' | 'reason'>[]> {
  const rows = await db.$queryRaw<{ at: unknown; reason: string }[]>`
    SELECT body ->> 'at' AS at, body ->> 'reason' AS reason FROM "Plan" WHERE "submissionId" = ${id} ORDER BY id`;
  return rows.map(({ at, reason }) => ({ at: Number(at), reason }));
}
