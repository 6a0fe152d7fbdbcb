import { setTimeout as sleep } from 'node:timers/promises';
import { counted } from '../model/units';
import { removeOldNotices } from '../store/notices';
import { removeUnusedFiles } from '../store/unused-files';
import { addStretch } from '../store/usage';
import type { Surroundings } from './context';

const ROUND_MILLISECONDS = 24 * 3600 * 1000;
/** In milliseconds. Ends that are younger than a round may still be joined by others. */
const SUMS = { apart: 600_000, rest: 20 };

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

/** Adds up past use ahead of the questions about it, one short transaction at a time. */
export async function keepSums({ db, log }: Surroundings, epoch: number): Promise<never> {
  for (;;) {
    try {
      while (await addStretch(db, epoch, Date.now() - SUMS.apart)) await sleep(SUMS.rest);
    } catch (error) {
      log.warn(error, 'cannot add up past use');
    }
    await sleep(SUMS.apart);
  }
}
