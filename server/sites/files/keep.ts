import type { StoredFile } from '../../model/job';
import { inputDirectory, type Task, taskDirectory } from '../../model/launch';
import { ask, quoteAll, script } from '../../translators/shell';
import type { Conversation } from '../../translators/translator';
import { INCOMING } from './cleaning';

/** Each is copied and then checked, since a process that outlived its job may still write to it. */
const KEEP = `keep() {
  [ -f "$1/$2" ] && return
  copy=$1/${INCOMING}$3
  mkdir -p "$1" && cat "$4" >"$copy" && [ "$(sha256sum <"$copy")" = "$2  -" ] && mv -f "$copy" "$1/$2" || rm -f "$copy"
}`;

/** Puts outputs among the resource's inputs, so that a successor there need not be sent them. */
export function* keepOutputs(results: { task: Task; outputs: StoredFile[] }[]): Conversation<void> {
  const calls = results.flatMap(({ task, outputs }) =>
    outputs.map(
      ({ hash, path }) =>
        `keep ${quoteAll([inputDirectory(task.workdir), hash, task.id, `${taskDirectory(task)}/work/${path}`])}`,
    ),
  );
  yield* ask(script('umask 077', KEEP, calls.join('\n')));
}
