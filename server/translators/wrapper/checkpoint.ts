// Asking a job for its checkpoint, packing it, and unpacking it for the next attempt.
import { CHECKPOINT_SIGNALS, type CheckpointSpec, DEFAULT_EXIT_CODES } from '../../model/checkpoint';
import type { JobSpec } from '../../model/job';
import { CHECKPOINT_FILE, type Launch } from '../../model/launch';
import { isPattern } from '../../model/paths';
import { quote, script } from '../shell';
import type { Dialect } from './dialect';

/** A job that goes on makes this file to say that it has saved. It is in `work`, where even an enclosed job may write. */
const SAVED_NAME = '.gridbroker-saved';
const SAVED = `"$gb_task/work/${SAVED_NAME}"`;
const NO_FILES = 3;
const CHANGED_AGAIN = 4;
/** Left for the copy, between the end of the grace period and the time limit. */
const MARGIN_SECONDS = 120;

/** The age at which a job is asked to leave because of its time limit. */
export function leavingAge({ graceSeconds }: CheckpointSpec, timeSeconds: number): number {
  return Math.ceil(Math.max(timeSeconds / 2, timeSeconds - graceSeconds - Math.min(MARGIN_SECONDS, timeSeconds / 10)));
}

/** The signal goes to the topmost processes that catch it, so it kills neither a shell above them nor their children. */
const bySignal = (signal: keyof typeof CHECKPOINT_SIGNALS): string => `gb_signal() {
  for gb_pid; do
    gb_mask=$(sed -n 's/^SigCgt:.*\\(.\\{8\\}\\)$/\\1/p' /proc/$gb_pid/status)
    if [ $((0x0$gb_mask >> ${CHECKPOINT_SIGNALS[signal] - 1} & 1)) = 1 ]; then kill -${signal} $gb_pid; gb_asker=$gb_runner
    else gb_signal $(cat /proc/$gb_pid/task/*/children); fi
  done
}
gb_ask() { gb_signal $(cat /proc/$gb_runner/task/*/children); }`;

const BY_COMMAND = `gb_ask() {
  gb_pids=; gb_descend $gb_runner
  gb_helper ask $gb_pids </dev/null 2>&8 9>/dev/null &
  gb_asker=$!
}`;

/**
 * The supervisor's part. A checkpoint counts only once the job has confirmed it, and replaces the last by a rename.
 * `gb_asked` stays set while a request has no answer, so that a late exit is not taken for the end of the work.
 */
export function checkpointFunctions(checkpoint: CheckpointSpec, { sandbox }: Dialect): string {
  const { signal, graceSeconds, intervalSeconds = 0, exitCodes = DEFAULT_EXIT_CODES } = checkpoint;
  return script(
    signal ? bySignal(signal) : BY_COMMAND,
    `gb_asked= gb_leaving= gb_misses=0
gb_miss() { gb_trouble="$((gb_misses += 1)) $1"; gb_report; return 1; }
gb_pack() {
  gb_helper pack </dev/null >claim/packed 9>/dev/null && tar -rf claim/packed started${sandbox ? '' : ' stdout stderr'} &&
    mv -f claim/packed ${CHECKPOINT_FILE}
  gb_packed=$?; rm -f claim/packed ${SAVED}
  case $gb_packed in
    0) gb_saved=$((gb_saved + 1)); gb_report; return 0 ;;
    ${NO_FILES}) gb_miss empty ;;
    ${CHANGED_AGAIN}) gb_miss changed ;;
    *) gb_miss unpacked ;;
  esac
}
gb_save() {
  [ -z "$gb_frozen" ] || gb_thaw
  rm -f ${SAVED}
  gb_clock; gb_asker= gb_until=$((gb_now + ${graceSeconds * 100}))
  while gb_clock; [ $gb_now -lt $gb_until ] && [ -z "$gb_why" ] && [ ! -e ${SAVED} ] && kill -0 \${gb_asker:-$gb_runner}; do
    [ -n "$gb_asker" ] || { grep -qx step claim/progress && gb_ask; }
    sleep 0.05
  done
  gb_asked=\${gb_asker:-$gb_asked} gb_cause=${signal ? 'deaf' : 'late'}
  [ -z "$gb_asker" ] || { gb_cause=refused; kill -0 $gb_asker && gb_cause=late; }`,
    !signal && '  [ -z "$gb_asker" ] || { gb_pids=$gb_asker; gb_descend $gb_asker; kill -KILL $gb_pids; }',
    `  [ -z "$gb_why" ] && kill -0 $gb_runner || return
  if [ -e ${SAVED} ]; then
    gb_freeze; gb_asked=
    gb_pack && [ -n "$gb_leaving" ] && { gb_why=checkpointed; kill -KILL $gb_pids; return; }
    gb_thaw
  else gb_miss $gb_cause; fi
  [ "$gb_order" != leave ] || gb_stop stopped
  gb_save_at=$((gb_now + ${intervalSeconds * 100}))
}
gb_goes_on() {
  [ -n "$gb_asked" ] && [ -z "$gb_why" ] || return 1
  gb_asked= gb_packed=1; gb_conclude${exitCodes.includes(0) ? '' : '; [ $gb_status != 0 ] || return 1'}
  [ "$gb_order" != leave ] || gb_why=stopped
  case "$gb_how $gb_status" in ${exitCodes.map((code) => `'code ${code}'`).join('|')}) ;; *) gb_miss failed; return ;; esac
  if ${signal ? 'true' : `[ -e ${SAVED} ]`}; then rm -f ${SAVED}; gb_pack; else gb_miss refused; fi
  [ -z "$gb_leaving" ] && [ $gb_packed != ${NO_FILES} ] || {
    gb_why=stopped; [ $gb_packed != 0 ] || gb_why=checkpointed
    return 1
  }
  true >claim/progress
  gb_clock; gb_save_at=$((gb_now + ${intervalSeconds * 100}))
}
gb_save_at=$((gb_began + ${intervalSeconds * 100}))`,
  );
}

/** Part of `gb_attend`. */
export function saveWhenDue(checkpoint: CheckpointSpec, timeSeconds: number | undefined): string {
  const age = timeSeconds && leavingAge(checkpoint, timeSeconds);
  return script(
    '  if [ "$gb_order" = leave ]; then gb_leaving=1; gb_save',
    age && `  elif [ -z "$gb_leaving" ] && [ $gb_now -ge $((gb_began + ${age * 100})) ]; then gb_leaving=1; gb_save`,
    checkpoint.intervalSeconds && '  elif [ -z "$gb_frozen" ] && [ $gb_now -ge $gb_save_at ]; then gb_save',
    '  fi',
  );
}

/** Shell words that cover a pattern. For `**` they take the whole directory above it. */
function globsOf(pattern: string): string[] {
  const parts = pattern.split('/');
  const end = parts.indexOf('**');
  const path = ['.', ...parts.slice(0, end < 0 ? undefined : end).filter((part) => part !== '.')].join('/');
  return isPattern(path) ? [quote(path), path.replace(/[^*?[\]!\w./-]+/g, quote)] : [quote(path)];
}

const addMatches = (patterns: string[]): string =>
  `for gb_path in ${patterns.flatMap(globsOf).join(' ')}; do [ ! -e "$gb_path" ] || set -- "$@" "$gb_path"; done`;

/**
 * In the job's directory: prints an archive of the checkpoint's files and the outputs so far, without linked inputs.
 * If the listing fails, a name that does not exist makes tar fail too.
 */
export function packing({ outputs, workdir }: JobSpec, { files }: CheckpointSpec): string {
  return script(
    'if [ "$gb_mode" = pack ]; then',
    addMatches(files),
    `[ $# -gt 0 ] || exit ${NO_FILES}`,
    `[ ! -e ${SAVED} ] || [ -z "$(find "$@" -type f -newer ${SAVED})" ] || exit ${CHANGED_AGAIN}`,
    !workdir && outputs.length > 0 && addMatches(outputs),
    `unset TAR_OPTIONS
{ find "$@" ! -name ${SAVED_NAME} ! -lname '/*/${'?'.repeat(64)}' -print0 || printf './.gridbroker-unreadable\\0'; } |
  LC_ALL=C sort -zu | tar -cf - --no-recursion --null -T -
exit
fi`,
  );
}

/** The logs are written again too, so that each attempt's log is the job's from its beginning. */
export function unpacking({ jobs }: Launch): string | undefined {
  const cases = jobs.flatMap(({ checkpoint }, at) => (checkpoint ? `${at + 1}) gb_archive=${checkpoint.hash} ;;` : []));
  if (!cases.length) return undefined;
  return `case $gb_slot in ${cases.join('\n')}
*) gb_archive= ;; esac
if [ -n "$gb_archive" ]; then
  gb_untar() { TAR_OPTIONS= tar -xf "$gb_inputs/$gb_archive" --warning=no-timestamp "$@"; }
  gb_untar -o --no-overwrite-dir .; gb_untar -O stdout; gb_untar -O stderr >&2
fi`;
}

export const CHECKPOINT_VARIABLES: string = `mkdir -p "$gb_task/work"; export GRIDBROKER_SAVED=${SAVED}
[ -z "$gb_archive" ] && [ "$gb_mode" != again ] || export GRIDBROKER_RESUMED=1`;

export const asking = (commandLine: string): string => `if [ "$gb_mode" = ask ]; then
GRIDBROKER_PID=$gb_job ${commandLine} || exit
true >${SAVED}; exit
fi`;
