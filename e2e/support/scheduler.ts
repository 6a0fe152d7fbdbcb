// Drives one translator on a real scheduler, without a server.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { afterAll, expect, vi } from 'vitest';
import type { JobFile } from '../../server/model/job-file';
import type { Launch } from '../../server/model/launch';
import type { SiteSettings } from '../../server/model/settings';
import type { BatchTranslator, Conversation, SubmittedTask } from '../../server/translators/translator';
import { converse, launchOf, shell, stage } from './conversation';

export const workdir = mkdtempSync('/var/tmp/gridbroker-translators-');
afterAll(() => rmSync(workdir, { recursive: true, force: true }));

export const until = <Value>(check: () => Value) => vi.waitFor(check, { timeout: 200_000, interval: 500 });

export function site(translator: BatchTranslator, setup: string, partition: string, settings: SiteSettings) {
  const run = shell(`cd; ${setup}`, ['runuser', '-u', 'griduser', '--']);
  const talk = <Result>(conversation: Conversation<Result>) => converse(conversation, run);
  const status = (task: SubmittedTask) => talk(translator.status([task], settings)).get(task.id);
  const act = (verb: 'cancel' | 'hold' | 'release', tasks: SubmittedTask[]) => talk(translator[verb](tasks, settings));

  function prepare(file: JobFile, rest: Parameters<typeof launchOf>[2] = {}) {
    const launch = launchOf(workdir, { memory: '100M', ...file }, { partition, settings, ...rest });
    const tasks = stage(translator, launch);
    execFileSync('chown', ['-R', 'griduser', workdir]);
    return { launch, tasks };
  }

  function submit(file: JobFile, rest: Parameters<typeof launchOf>[2] = {}): [SubmittedTask[], Launch] {
    const { launch, tasks } = prepare(file, rest);
    const result = talk(translator.submit(launch));
    if (result.result !== 'accepted') throw new Error(result.reason);
    const submitted = tasks.map((task, at) => ({ ...task, nativeId: result.nativeIds[at]! }));
    if (result.held) act('release', submitted);
    return [submitted, launch];
  }

  const reaches = (task: SubmittedTask, state: string) =>
    until(() => {
      const news = status(task);
      expect(news?.state).toBe(state);
      return news;
    });
  return { translator, settings, run, talk, status, act, prepare, submit, reaches };
}
