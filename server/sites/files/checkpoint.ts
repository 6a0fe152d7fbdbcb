import { Readable } from 'node:stream';
import { CHECKPOINT_FILE, type Task, taskDirectory } from '../../model/launch';
import { quote } from '../../translators/shell';
import { outputOf } from '../shell/program';
import type { Shells } from '../shell/shells';

/**
 * Stores the task's latest checkpoint, if it has one. The wrapper replaces the file by a rename, so one read gets one
 * checkpoint. A job that could not see its logs has left them out, and has ended, so they are added here.
 */
export async function fetchCheckpoint<Saved>(
  shells: Shells,
  task: Task,
  save: (content: Readable) => Promise<Saved>,
): Promise<Saved | undefined> {
  const failure = 'cannot fetch the checkpoint';
  const file = quote(`${taskDirectory(task)}/${CHECKPOINT_FILE}`);
  // Listing the directory makes NFS forget that the file was missing.
  const prepare = `echo ${quote(taskDirectory(task))}/* >/dev/null
[ -s ${file} ] && [ ! -L ${file} ] || exit 0
unset TAR_OPTIONS
tar -tf ${file} stdout >/dev/null 2>&1 || tar -rf ${file} -C ${quote(taskDirectory(task))} stdout stderr || exit
echo found`;
  if (!outputOf(await shells.run('transfer', { script: prepare }), failure)) return undefined;
  let saved: Saved | undefined;
  const receive = async (stdout: AsyncIterable<Buffer>): Promise<void> => {
    saved = await save(Readable.from(stdout, { objectMode: false }));
  };
  outputOf(await shells.run('transfer', { script: `cat ${file}`, receive }), failure);
  return saved;
}
