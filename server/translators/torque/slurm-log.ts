// Slurm's qstat says only that a job is complete. Why Slurm ended it is in the output file that its qsub insists on.
import { launchDirectory } from '../../model/launch';
import type { Verdict } from '../../model/native';
import { ask, lines, quote, script } from '../shell';
import type { Conversation, SubmittedTask } from '../translator';
import { JOB_FILE } from '../wrapper';

/** The most telling first: a job over its memory is then also cancelled. */
const SIGNS: [string, Verdict][] = [
  ['memory limit', 'memory'],
  ['DUE TO TIME LIMIT', 'walltime'],
  ['DUE TO PREEMPTION', 'preempted'],
  ['DUE TO NODE FAILURE', 'nodeFailure'],
  ['CANCELLED AT', 'cancelled'],
];

type Cause = { verdict: Verdict; message: string };

/** By native id. The wrapper sends the command's own output elsewhere, so only Slurm writes these files. */
export function* askCauses(tasks: SubmittedTask[]): Conversation<Map<string, Cause>> {
  if (!tasks.length) return new Map();
  const logOf = (task: SubmittedTask): string => quote(`${launchDirectory(task)}/${JOB_FILE}.o${task.nativeId}`);
  const text = yield* ask(
    script(
      `show() { [ ! -s "$2" ] || sed -n "s/^.*error: /$1 /p" "$2"; }`,
      ...tasks.map((task) => `show ${quote(task.nativeId)} ${logOf(task)}`),
    ),
  );
  const causes = new Map<string, Cause>();
  for (const [sign, verdict] of SIGNS) {
    for (const line of lines(text).filter((line) => line.includes(sign))) {
      const [, id = '', message = ''] = /^(\S+) [* ]*(.*?)[* ]*$/.exec(line) ?? [];
      if (!causes.has(id)) causes.set(id, { verdict, message });
    }
  }
  return causes;
}
