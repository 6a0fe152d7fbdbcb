import type { Marks } from '../model/native';

/**
 * A node's clock may be wrong by any amount. Moves the marks together, by as little as puts them between the attempt's
 * creation and now, which keeps the length of the run.
 */
export function onOurClock(marks: Marks, createdAt: number, now: number): Marks {
  const { started, exit } = marks;
  const [first, last] = [(started ?? exit)?.at ?? now, (exit ?? started)?.at ?? now];
  const shift = Math.min(Math.max(0, createdAt - first), now - last);
  const moved = <Mark extends { at: number }>(mark?: Mark): Mark | undefined =>
    mark && { ...mark, at: Math.max(createdAt, mark.at + shift) };
  return { ...marks, started: moved(started), exit: moved(exit) };
}
