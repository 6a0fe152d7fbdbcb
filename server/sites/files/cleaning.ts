// Frees space in the work directory. Several brokers may share it, so all that is known is read from the directory itself.
import { CHECKPOINT_FILE, type SpentTask, taskDirectory } from '../../model/launch';
import { batches, quote, quoteAll, script } from '../../translators/shell';
import type { Conversation } from '../../translators/translator';
import { withdrawByClaim } from '../../translators/wrapper';
import { outputOf } from '../shell/program';
import { KEPT_DAYS } from '../site';

/** In a launch's directory: the hashes of its inputs. A folder without it is not ours. */
export const MANIFEST = 'gridbroker.inputs';
/** Starts the name of a folder of inputs that are still arriving. */
export const INCOMING = '.incoming-';
/** In a slot's directory. */
const DISCARDED = 'discarded';

/** A job may leave directories that even their owner cannot empty. Neither rm nor find follows links. */
export const REMOVE = `remove() {
  rm -rf "$@" 2>/dev/null && return
  find "$@" -type d ! -perm -700 -exec chmod u+rwx {} \\; 2>/dev/null
  rm -rf "$@"
}`;

function discardOne(task: SpentTask): string {
  const spare = batches(task.keepAllBut ?? [], 50).map((paths) => quoteAll(paths.map((path) => `work/${path}`)));
  return script(
    `if enter ${quote(taskDirectory(task))}; then`,
    // What cannot be removed now goes with the rest.
    ...spare.map((paths) => `rm -f ${paths} 2>/dev/null`),
    `remove ${task.keepAllBut ? '' : 'work '}tmp stdout stderr ${CHECKPOINT_FILE} ${DISCARDED} && true >${DISCARDED} || failed=1`,
    'fi',
  );
}

export function* discard(tasks: SpentTask[]): Conversation<void> {
  if (!tasks.length) return;
  const reply = yield `${REMOVE}
failed=0
enter() { [ -d "$1" ] && [ ! -L "$1" ] && [ ! -L "\${1%/*}" ] && { cd "$1" || { failed=1; false; }; }; }
${tasks.map(discardOne).join('\n')}
exit $failed`;
  outputOf(reply, 'cannot remove what the jobs left');
  // A task that was cancelled before it started has no claim yet. This comes last, since it needs room on the disk.
  yield* withdrawByClaim(tasks);
}

/** Removes old launches whose slots are all discarded, then old inputs that no launch names, and broken transfers. */
export function* prune(workdir: string): Conversation<void> {
  const old = `-mtime +${KEPT_DAYS - 1}`;
  const reply = yield `${REMOVE}
cd ${quote(workdir)} || exit
find runs/ -mindepth 2 -maxdepth 2 -name ${MANIFEST} ${old} | while IFS= read -r manifest; do
  run=\${manifest%/*}
  for slot in "$run"/[0-9]*; do [ -e "$slot/${DISCARDED}" ] || continue 2; done
  [ -n "$(find "$run" -maxdepth 2 -name ${DISCARDED} ! ${old})" ] || remove "$run"
done
find inputs/ -maxdepth 1 -name '${INCOMING}*' ${old} -exec rm -rf {} +
named=$(find runs/ -mindepth 2 -maxdepth 2 -name ${MANIFEST} -exec cat {} +) || exit
{ printf '%s\\n' "$named"; find inputs/ -maxdepth 1 -type f -name '${'[0-9a-f]'.repeat(64)}' ${old}; } |
  awk -F/ 'NF == 1 { named[$1] } NF > 1 && !($NF in named)' | xargs rm -f`;
  outputOf(reply, 'cannot remove old files');
}
