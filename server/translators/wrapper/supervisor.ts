// The script that a scheduler starts: it claims the attempt, watches over the command and records how it ended.
import { inputDirectory, type Launch, launchDirectory } from '../../model/launch';
import { CLAIM_TAKEN } from '../../model/native';
import { quote, script } from '../shell';
import { checkpointFunctions, saveWhenDue } from './checkpoint';
import type { Dialect } from './dialect';
import { attending } from './orders';
import { runLine } from './run';

/** Between SIGTERM and SIGKILL. */
export const GRACE_SECONDS = 5;

/** Time is counted in steps, so that a suspended job loses at most one. */
const STEP_SECONDS = 30;
/** The longest that an order waits on a node. */
const POLL_SECONDS = 5;

export function supervisor(launch: Launch, dialect: Dialect): string {
  const { checkpoint, timeSeconds } = launch.spec;
  const polls = !dialect.findProcesses && !dialect.sandbox;
  const isWatched = Boolean(timeSeconds || dialect.overMemory || checkpoint || polls);
  const stepSeconds = dialect.overMemory || checkpoint ? 1 : polls ? POLL_SECONDS : STEP_SECONDS;
  const waiting = 'while kill -0 $gb_runner; do if [ -n "$gb_nudged" ]; then gb_attend; else wait $gb_runner; fi; done';
  return script(
    claim(launch, dialect),
    functions(dialect),
    attending(checkpoint ? saveWhenDue(checkpoint, timeSeconds) : false),
    dialect.prologue,
    'read -r gb_node 2>/dev/null </proc/sys/kernel/hostname || gb_node=$(uname -n)',
    'gb_mark started "$gb_node" || exit 1',
    !dialect.run && CHOOSE_SHELL,
    start(dialect),
    checkpoint && `gb_helper() { (${runLine(dialect)} 8>&-); }`,
    checkpoint && checkpointFunctions(checkpoint, dialect),
    // Only the system's own signal reaches a sandbox.
    checkpoint && dialect.sandbox && "trap 'echo leave >order; gb_nudged=1' TERM",
    isWatched && watch(timeSeconds, stepSeconds, dialect.overMemory),
    checkpoint ? `while :; do ${waiting}; gb_goes_on || break; gb_start again; done` : waiting,
    "trap '' HUP INT TERM XCPU ALRM VTALRM USR1 USR2 URG",
    isWatched && 'gb_pids=$gb_watcher; gb_descend $gb_watcher; kill -KILL $gb_pids; wait',
    dialect.epilogue,
    FINISH,
  );
}

function claim(launch: Launch, { index, sandbox, claim: take = 'mkdir claim' }: Dialect): string {
  return script(
    `gb_slot=${launch.jobs.length > 1 ? index : 1}`,
    sandbox
      ? 'gb_launch=$PWD gb_inputs=$PWD gb_task=$PWD'
      : `gb_launch=${quote(launchDirectory(launch))} gb_inputs=${quote(inputDirectory(launch.workdir))}
gb_task=$gb_launch/$gb_slot
[ -n "$gb_slot" ] && cd "$gb_task" || exit 1`,
    `${take} 2>/dev/null || { [ -e claim ] && exit ${CLAIM_TAKEN}; exit 1; }`,
    !sandbox && 'command exec >>stdout 2>>stderr || exit 1',
    // The script may be read by a subshell, where $$ is its parent.
    `gb_self=\${BASHPID:-$$} gb_runner= gb_watcher= gb_why= gb_nudged= gb_frozen= gb_report_at=0`,
  );
}

/** Only the exit mark needs a rename, which costs a process: the others are read again if they are seen empty. */
const MARK = `gb_line="$(date +%s.%N) $2"
  if [ $1 = exit ]; then echo "$gb_line" >claim/mark && mv claim/mark exit; else echo "$gb_line" >$1; fi`;

/** The job's setup lines can write to `claim/progress`, so its status counts only if it is a number. */
function functions({ findProcesses = 'gb_descend $gb_runner', mark = MARK }: Dialect): string {
  return `gb_mark() { ${mark}; }
gb_descend() {
  for gb_file in /proc/$1/task/*/children; do
    gb_children=; read -r gb_children <"$gb_file"
    gb_pids="$gb_pids $gb_children"
    for gb_child in $gb_children; do gb_descend $gb_child; done
  done
}
gb_find() { gb_pids=; ${findProcesses}; }
gb_any() { for gb_pid; do kill -0 $gb_pid && return 0; done; }
gb_stop() {
  [ -z "$gb_why" ] || return 0
  gb_why=$1 gb_tenths=${GRACE_SECONDS * 10}
  gb_find; gb_told=$gb_pids
  kill -TERM $gb_told; kill -CONT $gb_told
  while gb_any $gb_runner $gb_told; do
    [ $((gb_tenths -= 1)) -gt 0 ] || { gb_find; kill -KILL $gb_told $gb_pids $gb_runner; break; }
    sleep 0.1
  done
}
gb_forward() { gb_pids=; gb_descend $gb_runner; set -- $1 $gb_pids; kill -$1 $2; }
gb_conclude() {
  gb_status= gb_how=code gb_step='start the job'
  while read -r gb_word gb_rest; do
    case $gb_word in step) gb_step=$gb_rest ;; status) gb_status=$gb_rest ;; *) gb_how=signal ;; esac
  done <claim/progress
  case $gb_status in ''|*[!0-9]*) gb_status=137 gb_how=signal ;; esac
}`;
}

const CHOOSE_SHELL = `gb_shell=sh; command -v bash >/dev/null && gb_shell=bash
env --default-signal true 2>/dev/null && gb_shell="env --default-signal $gb_shell"`;

// A shell gives 137 both for `exit 137` and for SIGKILL, but its report on a background job has the number only for an
// exit. bash makes that report under `set -m`, and others in `jobs`. A subshell waits for it, so that the wrapper stays
// free to take signals. What runs in the background ignores SIGINT and SIGQUIT, and dash cannot undo that for the command.
const start = (dialect: Dialect): string => `gb_start() {
  (
    trap : HUP INT QUIT TERM XCPU USR1 USR2
    (trap : INT QUIT; ${runLine(dialect)} 9>&2 2>&8 8>&-) &
    trap '' HUP INT QUIT TERM XCPU USR1 USR2
    [ -z "$BASH_VERSION" ] || set -m
    { wait $!; gb_status=$?; set +m; jobs; } >claim/end 2>&1
    [ $gb_status -le 128 ] || grep -v "^\\[.*[ (]$gb_status[ )]" claim/end >&2
    echo "status $gb_status" >&2
  ) </dev/null 2>>claim/progress &
  gb_runner=$!
}
exec 8>&2 2>/dev/null
gb_start
trap 'gb_stop stopped' HUP INT TERM XCPU
trap 'gb_stop walltime' ALRM
trap 'gb_stop memory' VTALRM
trap 'gb_forward USR1' USR1
trap 'gb_forward USR2' USR2
trap gb_nudged=1 URG
gb_clock; gb_began=$gb_now`;

/**
 * Steps start short, and each counts for the hundredths that the clock shows, unless the job was stopped meanwhile.
 * A limit is signalled until it takes effect, since bash can lose a signal that comes while it is busy.
 */
function watch(timeSeconds: number | undefined, stepSeconds: number, overMemory: string | undefined): string {
  return script(
    `(
  trap '' USR1 USR2
  gb_insist() { while kill -$1 $gb_self; do sleep 1; done; exit; }
  gb_left=${(timeSeconds ?? 2 ** 31) * 100} gb_step=0
  while [ $gb_left -gt 0 ]; do
    gb_then=$gb_now gb_step=$((gb_step < ${stepSeconds * 100} ? gb_step + 100 : gb_step))
    sleep $((((gb_left < gb_step ? gb_left : gb_step) + 99) / 100)) &`,
    overMemory && `    gb_find; if ${overMemory}; then gb_insist VTALRM; fi`,
    `    wait $! || exit
    gb_clock; gb_spent=$((gb_now - gb_then))
    gb_left=$((gb_left - (gb_spent > 0 && gb_spent < gb_step + 100 ? gb_spent : gb_step)))
    [ $gb_left -le 0 ] || kill -URG $gb_self || exit
  done
  gb_insist ALRM
) >/dev/null 8>&- &
gb_watcher=$!`,
  );
}

// marks.ts reads the line that this writes.
const FINISH = `gb_conclude
gb_mark exit "$gb_how $gb_status \${gb_why:--} $gb_step" && [ "$gb_status$gb_why$gb_step" = 0 ] && exit 0
exit 1`;
