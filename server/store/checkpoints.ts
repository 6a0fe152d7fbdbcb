import type { Checkpoint } from '../model/checkpoint';
import type { Database } from './database';
import type { FileStore } from './file-store';
import type { Progress } from './records';

export async function checkpointOf(db: Database, jobId: string): Promise<Checkpoint | undefined> {
  const job = await db.job.findUnique({ where: { id: jobId }, select: { progress: true } });
  return (job?.progress as Progress | null | undefined)?.checkpoint;
}

/** No two checkpoints have the same content, but a user may have made one an input or an output. */
export async function removeCheckpoint(db: Database, files: FileStore, hash: string): Promise<void> {
  const query = { where: { hash }, select: { hash: true } };
  if (!(await db.upload.findFirst(query)) && !(await db.attemptFile.findFirst(query))) await files.remove(hash);
}
