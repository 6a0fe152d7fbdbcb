/** The positions of the `count` highest scores, highest first. Ties go to `tieBreaks`, and then to the earlier. */
export function highest(count: number, scores: Float64Array, tieBreaks: Float64Array = scores): number[] {
  const order = (a: number, b: number): number =>
    (scores[b] as number) - (scores[a] as number) || (tieBreaks[b] as number) - (tieBreaks[a] as number) || a - b;
  let best: number[] = [];
  let last = -1;
  for (let at = 0; at < scores.length; at++) {
    if (last >= 0 && order(at, last) > 0) continue;
    // Cutting back only at twice the count keeps the whole at n log(count).
    if (best.push(at) < 2 * count) continue;
    best = best.sort(order).slice(0, count);
    last = best.at(-1) ?? -1;
  }
  return best.sort(order).slice(0, count);
}
