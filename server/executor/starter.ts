// Starts the executor's wrapper from a bash that is already running, which costs a fork where `submit` costs four programs.
import { type Launch, launchDirectory, type Task, taskDirectory } from '../model/launch';
import type { SubmitResult } from '../model/native';
import { ask, quote, quoteAll } from '../translators/shell';
import type { Conversation } from '../translators/translator';
import { JOB_FILE } from '../translators/wrapper';
import { markerOf } from './processes';

export interface Surroundings {
  variables: Record<string, string>;
  /** Words that run a program apart from the rest of the machine. The wrapper stays outside. */
  enclosure: string[];
}

/** In place of `submit`: takes every slot's claim at once, for `startLine`. */
export function* claimSlots(launch: Launch): Conversation<SubmitResult> {
  const folders = launch.jobs.map((_, at) => `${at + 1}/claim ${at + 1}/work`).join(' ');
  yield* ask(`umask 077; cd ${quote(launchDirectory(launch))} && echo ${folders} | xargs mkdir`);
  return { result: 'accepted', nativeIds: [], held: false };
}

/** Runs the task to its end. It then prints a line, which is 0 if the wrapper left its exit mark. */
export function startLine(task: Task, { variables, enclosure }: Surroundings): string {
  const marker = markerOf(task);
  const exported = quoteAll(Object.entries(variables).map(([name, value]) => `${name}=${value}`));
  const wrapper = `. ${quote(`${launchDirectory(task)}/${JOB_FILE}`)} ${task.slot} ${marker} claimed`;
  const job = `ulimit -x ${marker} && export ${exported} && gb_enclosure=(${quoteAll(enclosure)}) || exit; ${wrapper}`;
  return `(${job}) </dev/null >/dev/null; [ -s ${quote(`${taskDirectory(task)}/exit`)} ]; echo $?\n`;
}
