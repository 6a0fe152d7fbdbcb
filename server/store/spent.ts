// Ended attempts whose folders are still at their resources.
import type { SpentTask } from '../model/launch';
import type { Database } from './database';

export interface Spent {
  loginId: number;
  task: SpentTask;
  /** Whether the scheduler may still have a job for it that will never leave by itself. */
  mayLinger: boolean;
  dueAt: number;
}

export async function loadSpent(db: Database, loginId: number): Promise<Spent[]> {
  const rows = await db.spent.findMany({ where: { loginId }, select: { body: true } });
  return rows.map(({ body }) => body as unknown as Spent);
}
