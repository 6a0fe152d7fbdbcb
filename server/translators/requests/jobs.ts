// What the readers of RTML and of Las Cumbres requests have in common.

import { InputError, MOST_PROBLEMS, type Problem } from '../../model/errors';
import { problemsOf } from '../../model/fields';
import type { JobFile } from '../../model/job-file';
import { type ObservationFile, observationFile, toObservationFile } from '../../model/observation-file';

export const NOT_HONOURED = 'cannot be honoured';
export const projectNote = (project: string): string =>
  `the project ${project} is left out, being another system's; name one of ours with --project`;
export const placeNote = (place: string): string =>
  `${place} is left out, since the broker chooses; name one of ours with --resource`;

/** The job, or nothing if `problems` has been told why not. `place` says where a field came from. */
export function jobOf(
  observe: ObservationFile,
  problems: Problem[],
  place: (problem: Problem) => Problem,
  name?: string,
): JobFile | undefined {
  const { data, error } = observationFile.safeParse(observe);
  if (data) return { name: name ?? data.target?.name, observe: toObservationFile(data) };
  problems.push(...problemsOf(error).map(place));
  return undefined;
}

export function throwIfAny(problems: Problem[]): void {
  const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  if (distinct.size > 0) throw new InputError([...distinct.values()].slice(0, MOST_PROBLEMS));
}
