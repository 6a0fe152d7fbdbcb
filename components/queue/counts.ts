import { sum } from '@/server/model/lists';
import { isFinal, JOB_STATES, type JobState } from '@/server/model/states';
import type { JobRow } from '@/server/model/views';

export const LIVE_STATES: JobState[] = JOB_STATES.filter((state) => !isFinal(state));

/** The jobs of these rows that are in one of the states. */
export function countIn(rows: Pick<JobRow, 'counts'>[], states: JobState[]): number {
  return sum(rows, ({ counts }) => sum(states, (state) => counts[state]));
}
