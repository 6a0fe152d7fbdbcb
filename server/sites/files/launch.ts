import { type Launch, launchDirectory } from '../../model/launch';
import type { SubmitResult } from '../../model/native';
import { quote } from '../../translators/shell';
import type { Conversation, Translator } from '../../translators/translator';
import { lastWords } from '../shell/program';
import { MANIFEST } from './cleaning';

const NOT_WRITTEN = 'gridbroker: not written';

/** Writes the launch's directory in the same round trip as the translator's first step. */
export function* writeAndSubmit(translator: Translator, launch: Launch): Conversation<SubmitResult> {
  const writing = writeScript(launch, translator.files(launch));
  const submission = translator.submit(launch);
  let step = submission.next();
  if (step.done) return step.value;
  const reply = yield `(${writing}) || { printf %s ${quote(NOT_WRITTEN)}; exit 1; }\n${step.value}`;
  if (reply.stdout === NOT_WRITTEN) {
    return { result: 'rejected', reason: `cannot write to ${launch.workdir}: ${lastWords(reply.stderr)}` };
  }
  step = submission.next(reply);
  while (!step.done) step = submission.next(yield step.value);
  return step.value;
}

function writeScript(launch: Launch, files: Record<string, string>): string {
  const directory = quote(launchDirectory(launch));
  const slots = launch.jobs.map((_, at) => at + 1);
  const manifest = launch.inputs.map(({ hash }) => `${hash}\n`).join('');
  const write = ([name, content]: [string, string]): string =>
    // An earlier copy is unlinked, not overwritten: a job may be reading it.
    `{ [ ! -e ${quote(name)} ] || rm -f ${quote(name)}; } && printf %s ${quote(content)} >${quote(name)}`;
  return [
    'umask 077',
    `mkdir -p ${directory}`,
    `cd ${directory}`,
    `echo ${slots.join(' ')} | xargs mkdir -p`,
    ...Object.entries({ ...files, [MANIFEST]: manifest }).map(write),
  ].join(' &&\n');
}
