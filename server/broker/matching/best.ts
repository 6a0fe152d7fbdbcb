import type { Scores } from './answers';
import { Rows } from './rows';

/** Gives each machine a score: the sum of these. */
export type Ranking = readonly Scores[];

export function scoreOf(ranking: Ranking, row: number): number {
  let sum = 0;
  for (let at = 0; at < ranking.length; at++) sum += (ranking[at] as Scores).at(row);
  return sum;
}

/** The score that the best `count` rows reach, and a few rows among which are all that reach it. */
function shortlist(count: number, rows: readonly number[], ranking: Ranking): { least: number; listed: number[] } {
  // The upper half holds the best so far. Sorting only when the lower half has filled keeps the whole at n log(count).
  const scores = new Float64Array(2 * count).fill(Number.NEGATIVE_INFINITY);
  const listed: number[] = [];
  let least = Number.NEGATIVE_INFINITY;
  let filled = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    const score = scoreOf(ranking, row);
    if (score >= least) listed.push(row);
    if (score > least) scores[filled++] = score;
    if (filled < count) continue;
    least = scores.sort()[count] as number;
    filled = 0;
  }
  return { least: scores.sort()[count] as number, listed };
}

/** The best `count` rows, in no order. A later ranking is consulted only for the rows that the earlier ones tie. */
function best(count: number, rows: number[], rankings: readonly Ranking[]): number[] {
  const ranking = rankings[0];
  if (!ranking || !count || rows.length <= count) return rows.slice(0, count);
  const { least, listed } = shortlist(count, rows, ranking);
  const above: number[] = [];
  const tied: number[] = [];
  for (const row of listed) {
    const score = scoreOf(ranking, row);
    if (score >= least) (score > least ? above : tied).push(row);
  }
  return above.concat(best(count - above.length, tied, rankings.slice(1)));
}

/** The best `count` of the rows that a costly filter leaves. It is tried on the leading rows, then on more and more. */
export function bestPassing(
  count: number,
  rows: Rows,
  rankings: readonly Ranking[],
  filter: (rows: Rows) => void,
): number[] {
  const all = rows.list();
  for (let tried = 3 * count; ; tried *= 8) {
    const leading = Rows.of(best(tried, all, rankings));
    filter(leading);
    const passed = leading.list();
    if (passed.length >= count || tried >= all.length) return best(count, passed, rankings);
  }
}
