// What the broker reads and takes in an attempt's directory, from outside the job.
import { type Task, taskDirectory } from '../../model/launch';
import { groupBy } from '../../model/lists';
import type { Marks } from '../../model/native';
import { ask, lines, quote, script, siteWords, unreadable } from '../shell';
import type { Conversation } from '../translator';

const INTERRUPTIONS = ['walltime', 'memory', 'stopped'] as const;

/** What xargs exits with when grep found nothing, or missed a file. */
const SOME_ABSENT = 123;

/** Has an entry for every task. */
export function* readMarks(tasks: Task[]): Conversation<Map<string, Marks>> {
  const marks = new Map<string, Marks>();
  for (const [workdir, group] of groupBy(tasks, (task) => task.workdir)) {
    const byPath = new Map<string, Marks>();
    for (const task of group) {
      const found = {};
      marks.set(task.id, found);
      byPath.set(taskDirectory({ ...task, workdir: '.' }), found);
    }
    // The pattern makes the shell list the directory, after which NFS no longer remembers the file as missing.
    const paths = [...byPath.keys()].map((path) => `${path}/started ${path}/[e]xit`).join(' ');
    const reply = yield `cd ${quote(workdir)} && echo ${paths} | xargs grep -s '' /dev/null`;
    if (reply.status !== 0 && reply.status !== SOME_ABSENT) throw new Error(siteWords(reply));
    for (const line of lines(reply.stdout)) {
      const [, path = '', name, seconds, rest = ''] =
        /^(\S+)\/(started|exit):(\d+(?:\.\d+)?)\S* ?(.*)$/.exec(line) ?? [];
      const found = byPath.get(path);
      if (!found) throw unreadable('the job wrapper', line);
      const at = Math.floor(Number(seconds) * 1000);
      if (name === 'started') found.started = { at, node: rest };
      else found.exit = { at, ...parseExit(rest) };
    }
  }
  return marks;
}

function parseExit(text: string): Omit<NonNullable<Marks['exit']>, 'at'> {
  const [, how, number, why, step] = /^(code|signal) (\d+) (\S+) ?(.*)$/.exec(text) ?? [];
  if (!how) throw unreadable('the job wrapper', text);
  const status = Number(number);
  const interruption = INTERRUPTIONS.find((name) => name === why);
  return {
    ...(how === 'signal' && status > 128 ? { signal: status % 128 } : { code: status }),
    ...(interruption && { interruption }),
    ...(step && !interruption && { setupError: `could not ${step}` }),
  };
}

/**
 * Takes the claim before the wrapper does. The wrapper's claim is a directory and this one is a file, so a second try
 * still knows who won. The native job stays where it is, and exits at once if it ever starts.
 */
export function* withdrawByClaim<Item extends Task>(tasks: Item[]): Conversation<Item[]> {
  if (!tasks.length) return [];
  const reply = yield* ask(
    script(
      `take() {
  [ -d "$1" ] || mkdir -p "$1"
  true 2>/dev/null >"$1/claim"
  if [ -f "$1/claim" ]; then echo withdrawn; elif [ -d "$1/claim" ]; then echo started
  else echo "cannot write in $1" >&2; exit 1; fi
}
set -C`,
      ...tasks.map((task) => `take ${quote(taskDirectory(task))}`),
    ),
  );
  const answers = lines(reply);
  if (answers.length !== tasks.length) throw unreadable('the claims', reply);
  return tasks.filter((_, at) => answers[at] === 'withdrawn');
}
