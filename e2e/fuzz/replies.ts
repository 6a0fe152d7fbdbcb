// What schedulers said about an array of two jobs, of which one had ended. Each reply is a sample of its own.
import { readFileSync } from 'node:fs';
import type { BatchKind } from '../../server/model/kinds';
import type { SiteSettings } from '../../server/model/settings';
import { translators } from '../../server/translators';
import type { Conversation, Reply } from '../../server/translators/translator';
import { readMarks } from '../../server/translators/wrapper';
import { converse, launchOf, tasksOf } from '../support/conversation';
import type { Parser } from './parsers';
import recorded from './replies.json';

interface Recording {
  token: string;
  nativeIds: string[];
  settings: SiteSettings;
  /** By conversation. */
  replies: Record<string, Reply[]>;
}

const success = (stdout: string): Reply => ({ status: 0, stdout, stderr: '' });
const fixture = (name: string): Reply =>
  success(readFileSync(`${import.meta.dirname}/../../server/translators/pbs/fixtures/${name}.txt`, 'utf8'));

const pbs: Recording = {
  token: 'x',
  nativeIds: fixture('jobs').stdout.match(/(?<=^Job Id: )\d+\[\d\]\S+/gm)!,
  settings: {},
  replies: {
    survey: [success('griduser\ngriduser\n'), ...['server', 'queues', 'nodes', 'waiting'].map(fixture)],
    submit: [success('46[].server\n')],
    status: [fixture('jobs')],
  },
};

function parsersOf(kind: BatchKind, { token, nativeIds, settings, replies }: Recording): [string, Parser][] {
  const translator = translators[kind];
  const launch = launchOf('/scratch', { script: 'true', array: '1-2' }, { indices: [1, 2], token, settings });
  const tasks = tasksOf(launch).map((task, at) => ({ ...task, nativeId: nativeIds[at]! }));
  const conversations: Record<string, () => Conversation<unknown>> = {
    survey: () => translator.survey({}),
    submit: () => translator.submit(launch),
    status: () => translator.status(tasks, settings),
    find: () => translator.find(launch),
    marks: () => readMarks(tasks),
    cancel: () => translator.cancel(tasks, settings),
  };
  return Object.entries(replies).flatMap(([name, said]) =>
    said.flatMap((reply, at): [string, Parser][] => {
      function read(stdout: string): unknown {
        const left = said.with(at, { ...reply, stdout });
        return converse(conversations[name]!(), () => left.shift() ?? success(''));
      }
      return reply.stdout
        ? [[`${kind} ${name}, reply ${at + 1}`, { read, refusal: Error, samples: [reply.stdout] }]]
        : [];
    }),
  );
}

export const REPLY_PARSERS: Record<string, Parser> = Object.fromEntries(
  Object.entries({ ...recorded, pbs }).flatMap(([kind, recording]) =>
    parsersOf(kind as BatchKind, recording as Recording),
  ),
);
