// A job that counts, and can be checkpointed.
import { join } from 'node:path';
import type { JobFile } from '../../server/model/job-file';
import { type Client, scratch } from './server';

const numbers = (last: number): string => Array.from({ length: last }, (_, at) => `${at + 1}\n`).join('');

/** Counts to its log and to `numbers.txt` while the shell condition holds. `onRequest` follows the saving of its state. */
export function counter(goesOn: string, onRequest = 'exit 0', pause = 'sleep 0.05'): JobFile {
  const script = `trap 'asked=1' USR1
n=0; [ ! -f state ] || read n <state
first=$n
while ${goesOn}; do
  n=$((n + 1)); echo $n; echo $n >>numbers.txt
  ${pause}
  if [ -n "$asked" ]; then asked=; echo $n >state; ${onRequest}; fi
done
`;
  return { script, outputs: 'numbers.txt', checkpoint: { signal: 'USR1', files: 'state' } };
}

/** Goes on for ever in the first attempt, and for five numbers after a checkpoint. */
export const UNTIL_RESUMED = '[ $first = 0 ] || [ $n -lt $((first + 5)) ]';

/** The job says that it has saved, and waits until the copy is made. */
export const CONFIRM = 'touch "$GRIDBROKER_SAVED"; while [ -e "$GRIDBROKER_SAVED" ]; do sleep 0.05; done';

/** The numbers from 1 to as many as the text has lines. */
export const asLongAs = (text: string): string => numbers(text.split('\n').length - 1);

export async function setRules(admin: Client, rules: { name: string; when: string; action: string }[]): Promise<void> {
  const file = join(scratch({ 'rules.json': JSON.stringify({ rules }) }), 'rules.json');
  const { status, stderr } = await admin.cli(['config', 'import', file]);
  if (status) throw new Error(stderr);
}
