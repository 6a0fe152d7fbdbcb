// What the broker reads and takes in an attempt's directory, from outside the job.
import { TROUBLES, type Trouble } from '../../model/checkpoint';
import { type Task, taskDirectory } from '../../model/launch';
import { groupBy } from '../../model/lists';
import type { Marks, Vitals } from '../../model/native';
import { ask, lines, quote, script, siteWords, unreadable } from '../shell';
import type { Conversation } from '../translator';

const INTERRUPTIONS = ['walltime', 'memory', 'stopped', 'checkpointed'] as const;

/** What xargs exits with when grep found nothing, or missed a file. */
const SOME_ABSENT = 123;
const LONGEST_TEXT = 255;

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
    const paths = [...byPath.keys()].map((path) => `${path}/started ${path}/[e]xit ${path}/vitals`).join(' ');
    const reply = yield `cd ${quote(workdir)} && echo ${paths} | xargs grep -as -m 1 -D skip '' /dev/null`;
    if (reply.status !== 0 && reply.status !== SOME_ABSENT) throw new Error(siteWords(reply));
    for (const line of lines(reply.stdout)) {
      const [, path = '', name, seconds, rest = ''] =
        /^([^\s:]+)\/(started|exit|vitals):(?:(\d+(?:\.\d+)?)\S* ?(.*)$)?/.exec(line) ?? [];
      const found = byPath.get(path);
      if (!found) throw unreadable('the job wrapper', line);
      // A job can write over its marks, which must hide no other job's.
      if (!seconds) continue;
      const at = Math.floor(Number(seconds) * 1000);
      if (name === 'started') found.started = { at, node: rest.slice(0, LONGEST_TEXT) };
      else if (name === 'vitals') found.vitals = parseVitals(rest);
      else found.exit = parseExit(at, rest);
    }
  }
  return marks;
}

/** Linux counts cpu time in hundredths of a second. */
function parseVitals(text: string): Vitals | undefined {
  const [, ticks, memory, frozen, saved, misses, cause = ''] =
    /^(\d+) (\d+) ([01]) (\d+) ?(?:(\d+) (\w+))?$/.exec(text) ?? [];
  if (!ticks) return undefined;
  return {
    cpuSeconds: Number(ticks) / 100,
    memoryBytes: Number(memory),
    isSuspended: frozen === '1',
    saved: Number(saved),
    ...(Object.hasOwn(TROUBLES, cause) && { trouble: { count: Number(misses), cause: cause as Trouble } }),
  };
}

function parseExit(at: number, text: string): Marks['exit'] {
  const [, how, number, why, step] = /^(code|signal) (\d{1,3}) (\S+) ?(.*)$/.exec(text) ?? [];
  if (!how) return undefined;
  const status = Number(number);
  const interruption = INTERRUPTIONS.find((name) => name === why);
  return {
    at,
    ...(how === 'signal' && status > 128 ? { signal: status % 128 } : { code: status }),
    ...(interruption && { interruption }),
    ...(step && !interruption && { setupError: `could not ${step.slice(0, LONGEST_TEXT)}` }),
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
  if (answers.length !== tasks.length || answers.some((word) => !/^(withdrawn|started)$/.test(word)))
    throw unreadable('the claims', reply);
  return tasks.filter((_, at) => answers[at] === 'withdrawn');
}
