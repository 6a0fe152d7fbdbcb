// Removes the stored files that nothing names: uploads that were never used, and what broken transfers and crashes left.
import type { Database } from './database';
import type { FileStore } from './file-store';
import { inParts } from './rows';
import { withSession } from './session';

/** A file is stored before the row that names it, and an upload before its job. */
const UNUSED_MILLISECONDS = 7 * 86_400_000;

/** Returns how many it removed. */
export async function removeUnusedFiles(db: Database, url: string, files: FileStore): Promise<number> {
  const before = Date.now() - UNUSED_MILLISECONDS;
  const unused = new Set<string>();
  for await (const hash of files.hashes()) if (await files.wasSavedBefore(hash, before)) unused.add(hash);
  if (unused.size) await strikeOffNamed(url, unused);

  const removed = await inParts([...unused], async (hashes) => {
    const where = { hash: { in: hashes } };
    await db.upload.deleteMany({ where: { ...where, createdAt: { lt: new Date(before) } } });
    const wanted = new Set((await db.upload.findMany({ where })).map(({ hash }) => hash));
    const gone: string[] = [];
    for (const hash of hashes) {
      if (wanted.has(hash) || !(await files.wasSavedBefore(hash, before))) continue;
      await files.remove(hash);
      gone.push(hash);
    }
    return gone;
  });
  return removed.length;
}

/** A hash counts wherever it stands, so that no new table or field can be overlooked. */
function strikeOffNamed(url: string, hashes: Set<string>): Promise<void> {
  return withSession(url, async (session) => {
    await session.run(session.beginSnapshot);
    for (const [table, columns] of await session.tables()) {
      if (table === 'Upload') continue;
      for await (const rows of session.read(table, columns)) {
        for (const row of rows) for (const [hash] of row.matchAll(/\b[0-9a-f]{64}\b/g)) hashes.delete(hash);
      }
    }
  });
}
