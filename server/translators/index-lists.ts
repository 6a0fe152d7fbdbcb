// Lists of array indices as schedulers print them, such as `2,5-9:2`. Another user's array may be of any size.
import { arrayIndices, arraySize, type JobArray } from '../model/array';
import { LIMITS } from '../model/limits';
import { unreadable } from './shell';

function arrayOf(list: string): JobArray {
  const ranges = list.split(',').map((range) => {
    const [, first, last = first, step = 1] = /^(\d{1,10})(?:-(\d{1,10})(?::([1-9]\d{0,9}))?)?$/.exec(range) ?? [];
    if (!(Number(first) <= Number(last))) throw unreadable('the scheduler', list);
    return { first: Number(first), last: Number(last), step: Number(step) };
  });
  return { ranges };
}

export const countIndices = (list: string): number => arraySize(arrayOf(list));

/** None for an array that is too large to be one of ours. */
export function listIndices(list: string): number[] {
  const array = arrayOf(list);
  return arraySize(array) > LIMITS.arrayJobs ? [] : arrayIndices(array);
}
