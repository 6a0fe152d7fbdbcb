// The engine's part in sharing the grid: past usage in, and shares and standings out.
import type { Policy } from '../model/policy';
import { useEndedIn } from '../store/accounting';
import type { Context } from './context';

/** Older use has decayed to less than a thousandth. */
const HALF_LIVES_RECALLED = 10;
const STEPS_PER_HALF_LIFE = 8;

/** The broker keeps no history of its own across a restart. */
export async function recallUsage({ db, broker }: Context, { halfLifeSeconds }: Policy): Promise<void> {
  const step = (halfLifeSeconds * 1000) / STEPS_PER_HALF_LIFE;
  const now = Date.now();
  for (let stepsAgo = HALF_LIVES_RECALLED * STEPS_PER_HALF_LIFE; stepsAgo > 0; stepsAgo--) {
    const from = now - stepsAgo * step;
    for (const use of await useEndedIn(db, { from, to: from + step })) {
      broker.apply({ kind: 'usage', ...use, at: from + step / 2 });
    }
  }
}
