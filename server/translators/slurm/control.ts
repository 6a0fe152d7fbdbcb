// Cancels, holds and releases. An id may have gone to another job, so the script that acts first looks whose it is.
import { groupBy } from '../../model/lists';
import { batches, lines, quote, quoteAll, siteWords } from '../shell';
import type { Conversation, SubmittedTask } from '../translator';
import { PLAIN_OUTPUT } from './replies';

const MOST_UPDATES = 50;
const ALREADY_ENDED = /already (finished|complet)|invalid job id/i;

/** Reads the queue as `NUMBER DIRECTORY`, whose last part is the token, and then our orders as `NUMBER TOKEN ID`. */
const KEEP_OURS = `sub(/ .*\\//, " ") { listed[$0]; next } ($1 " " $2) in listed { print $3 }`;

type Named = Pick<SubmittedTask, 'token' | 'nativeId'>;

const numberOf = (nativeId: string): string => nativeId.replace(/_.*/, '');

/** `scancel --name` would miss a job that has renamed itself, and scontrol has no such filter. */
function* control(command: string, jobs: Named[]): Conversation<void> {
  const orders = jobs.map(({ token, nativeId }) => `${numberOf(nativeId)} ${token} ${nativeId}`);
  const reply = yield `${PLAIN_OUTPUT}
listed=$(squeue -a -h -t all -u "$(id -un)" -o '%F %Z') || exit
ids=$(printf '%s\\n' "$listed" ${quoteAll(orders)} | awk ${quote(KEEP_OURS)}) || exit
set -f
[ -z "$ids" ] || ${command} $ids`;
  const complaints = lines(reply.stderr);
  const isHarmless = complaints.length > 0 && complaints.every((line) => ALREADY_ENDED.test(line));
  if (reply.status !== 0 && !isHarmless) throw new Error(siteWords(reply));
}

/** The tasks of an array are named together, as `42_[1,2]`, so that none starts while the others are cancelled. */
export function* cancel(tasks: SubmittedTask[]): Conversation<void> {
  for (const batch of batches(tasks, 5000)) {
    const launches = [...groupBy(batch, ({ token }) => token).values()].map((group): Named => {
      const { token, nativeId } = group[0] as SubmittedTask;
      return { token, nativeId: nativeId.replace(/_.*/, `_[${group.map(({ slot }) => slot).join(',')}]`) };
    });
    yield* control('scancel', launches);
  }
}

/** The controller serves nobody else while it records each change, so many jobs are better withdrawn than held. */
function* update(verb: 'uhold' | 'release', tasks: SubmittedTask[]): Conversation<void> {
  if (tasks.length > MOST_UPDATES) throw new Error(`changing more than ${MOST_UPDATES} jobs at once would stall Slurm`);
  if (tasks.length) yield* control(`scontrol ${verb}`, tasks);
}

export const hold = (tasks: SubmittedTask[]): Conversation<void> => update('uhold', tasks);
export const release = (tasks: SubmittedTask[]): Conversation<void> => update('release', tasks);
