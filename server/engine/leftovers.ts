// What a job's end says of the files that did not come back.
import type { Outcome } from '../model/states';
import type { Caps } from '../model/storage';
import { counted, formatSize, shortened } from '../model/units';
import { type Collected, KEPT_DAYS } from '../sites/site';

const SHOWN_CHARACTERS = 100;

type Remainder = Pick<Collected, 'unfit' | 'oversize' | 'cutLog'> & { leftovers?: { count: number; example: string } };

const shown = (path: string): string => `"${shortened(path, SHOWN_CHARACTERS)}"`;

function shortfallOf({ unfit, oversize }: Remainder, { outputBytes }: Caps): string | undefined {
  if (oversize) return `with ${shown(oversize)} its outputs pass the cap of ${formatSize(outputBytes)}`;
  return unfit && `the name of the output ${shown(unfit)} is too long or ambiguous`;
}

/** `directory` is the task's, at the resource. */
export function withLeftovers(
  outcome: Outcome,
  rest: Remainder,
  directory: string,
  resource: string,
  caps: Caps,
): Outcome {
  const { leftovers, cutLog } = rest;
  const noted = (note: string): Outcome => ({ ...outcome, message: `${outcome.message} ${note}` });
  const shortfall = shortfallOf(rest, caps);
  const stay = `Its files stay in ${directory}/work at ${resource} until you remove them.`;
  if (shortfall && outcome.cause === 'success') {
    return { ...outcome, cause: 'missingOutput', message: `Exited with status 0, but ${shortfall}. ${stay}` };
  }
  if (shortfall) return noted(`Not all came back: ${shortfall}. ${stay}`);
  if (cutLog) {
    const whole = `The whole stays in ${directory} at ${resource} until you remove it.`;
    return noted(
      `Its ${cutLog} passed the cap of ${formatSize(caps.logBytes)}, so only its start and end came back. ${whole}`,
    );
  }
  if (!leftovers || outcome.cause === 'checkpointed') return outcome;
  const { count, example } = leftovers;
  const files = `${shown(example)}${count > 1 ? ` and ${counted(count - 1, 'other file')}` : ''}`;
  return noted(`It left ${files} beside its outputs, kept for ${KEPT_DAYS} days in ${directory}/work at ${resource}.`);
}
