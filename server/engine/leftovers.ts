// What a job's end says of the files that did not come back.
import { taskDirectory } from '../model/launch';
import type { Outcome } from '../model/states';
import { counted } from '../model/units';
import { type Collected, KEPT_DAYS } from '../sites/site';
import type { AttemptRecord } from '../store/records';
import { taskOf } from './attempts';

const SHOWN_CHARACTERS = 100;

const shown = (path: string): string =>
  `"${path.slice(0, SHOWN_CHARACTERS)}${path.length > SHOWN_CHARACTERS ? '…' : ''}"`;

export function withLeftovers(attempt: AttemptRecord, outcome: Outcome, { unfit, leftovers }: Collected): Outcome {
  if (!leftovers || outcome.cause === 'checkpointed') return outcome;
  const { count, example } = leftovers;
  const files = `${shown(example)}${count > 1 ? ` and ${counted(count - 1, 'other file')}` : ''}`;
  const place = `${taskDirectory(taskOf(attempt))}/work at ${attempt.launch.resource}`;
  const note = `It left ${files} beside its outputs, kept for ${KEPT_DAYS} days in ${place}.`;
  if (!unfit || outcome.cause !== 'success') return { ...outcome, message: `${outcome.message} ${note}` };
  const message = `Exited with status 0, but the name of the output ${shown(unfit)} is too long or ambiguous. ${note}`;
  return { ...outcome, cause: 'missingOutput', message };
}
