import { setTimeout as sleep } from 'node:timers/promises';
import { counted } from '../model/units';
import { removeOldNotices } from '../store/notices';
import { removeUnusedFiles } from '../store/unused-files';
import type { Surroundings } from './context';

const ROUND_MILLISECONDS = 24 * 3600 * 1000;

/** Tidies the notices and the file store now and then daily. No job depends on it. */
export async function keepHouse({ db, files, log }: Surroundings, url: string): Promise<never> {
  for (;;) {
    try {
      await removeOldNotices(db);
      await files.removeAbandoned();
      const count = await removeUnusedFiles(db, url, files);
      if (count) log.info(`Removed ${counted(count, 'unused file')}.`);
    } catch (error) {
      log.warn(error, 'cannot tidy up');
    }
    await sleep(ROUND_MILLISECONDS);
  }
}
