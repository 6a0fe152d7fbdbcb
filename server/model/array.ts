import { LIMITS } from './limits';
import { sum } from './lists';

export interface IndexRange {
  first: number;
  last: number;
  step: number;
}

export interface JobArray {
  ranges: IndexRange[];
  /** The most jobs of the array that may be at resources at once. */
  limit?: number;
}

/** Reads `1-100`, `0-90:10`, `1,4,7-9` and `1-100%5`. */
export function parseArray(text: string): JobArray {
  const [, list = '', limit] = /^(.*?)(?:%\s*(\d+))?$/s.exec(text.trim()) ?? [];
  if (/^\d+$/.test(list)) {
    throw new RangeError(`${list} may be a count or an index: write 1-${list} or ${list}-${list}`);
  }
  if (limit && !Number(limit)) throw new RangeError('the limit after % must be at least 1');
  if (Number(limit) > LIMITS.arrayIndex) throw new RangeError(`the limit after % may be at most ${LIMITS.arrayIndex}`);
  const array = { ranges: list.split(',').map(parseRange), ...(limit && { limit: Number(limit) }) };
  const size = arraySize(array);
  if (size > LIMITS.arrayJobs) throw new RangeError(`${size} jobs are more than the limit of ${LIMITS.arrayJobs}`);
  const repeated = arrayIndices(array).find((index, at, sorted) => index === sorted[at - 1]);
  if (repeated !== undefined) throw new RangeError(`index ${repeated} is listed twice`);
  return array;
}

function parseRange(text: string): IndexRange {
  const [, from, to = from, by = '1'] = /^(\d+)(?:\s*(?:-|–|\.\.)\s*(\d+)(?::(\d+))?)?$/.exec(text.trim()) ?? [];
  if (!from) throw new RangeError(`"${text}" is not a range: write for example 1-100, 0-90:10 or 1,4,7-9`);
  const range = { first: Number(from), last: Number(to), step: Number(by) };
  if (range.last < range.first) throw new RangeError(`${text.trim()} ends before it starts`);
  if (range.last > LIMITS.arrayIndex) throw new RangeError(`an index may be at most ${LIMITS.arrayIndex}`);
  if (!range.step) throw new RangeError('the step must be at least 1');
  if (range.step > LIMITS.arrayIndex) throw new RangeError(`the step may be at most ${LIMITS.arrayIndex}`);
  return range;
}

export function formatArray({ ranges, limit }: JobArray): string {
  const list = ranges.map(({ first, last, step }) =>
    first === last && ranges.length > 1 ? `${first}` : `${first}-${last}${step > 1 ? `:${step}` : ''}`,
  );
  return list.join(',') + (limit ? `%${limit}` : '');
}

const rangeSize = ({ first, last, step }: IndexRange): number => Math.floor((last - first) / step) + 1;

export function arraySize({ ranges }: JobArray): number {
  return sum(ranges, rangeSize);
}

/** In ascending order. */
export function arrayIndices({ ranges }: JobArray): number[] {
  return ranges
    .flatMap((range) => Array.from({ length: rangeSize(range) }, (_, at) => range.first + at * range.step))
    .sort((a, b) => a - b);
}
