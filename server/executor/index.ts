// Runs jobs on this machine. Nothing is kept in memory, so they outlive the server and are found again after a restart.
import { totalMemory } from '../model/job';
import { type Launch, launchDirectory, type Task, taskDirectory, tasksOf } from '../model/launch';
import { type Accepted, CLAIM_TAKEN, type NativeStatus, type SubmitResult } from '../model/native';
import { ask, lines, quote, script, unreadable } from '../translators/shell';
import type { Conversation, Translator } from '../translators/translator';
import { type Dialect, GRACE_SECONDS, JOB_FILE, withdrawByClaim, wrapperFiles } from '../translators/wrapper';
import { FIND_MARKED, KILL_MARKED, LEFT_NOTHING, marked, markerOf, overMemory, STOP_MARKED } from './processes';
import { survey } from './survey';

const PASSED_ON = ['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'LANG', 'TZ', 'TMPDIR', 'MODULEPATH'];
const BOOT_ID = '/proc/sys/kernel/random/boot_id';

/** For bash on a local disk, where the shell can do by itself what elsewhere takes a program. */
function dialect({ spec }: Launch): Dialect {
  const memory = totalMemory(spec);
  return {
    index: '$1',
    mpiLauncher: 'mpirun -np {ranks}',
    findProcesses: `gb_spared="$gb_self $gb_runner $gb_watcher"\n  ${FIND_MARKED}`,
    overMemory: memory ? overMemory(memory) : undefined,
    claim: '[ "$3" = claimed ] || mkdir claim',
    mark: `gb_time=\${EPOCHREALTIME:-$(date +%s.%N)}; echo "\${gb_time/,/.} $2" >"$1"`,
    run: `[ -z "$gb_enclosure" ] || gb_run=(exec "\${gb_enclosure[@]}" bash); "\${gb_run[@]:-.}"`,
    prologue: `gb_marker=$2 SECONDS=0; read -r gb_boot <${BOOT_ID}; echo "$gb_self $gb_boot" >claim/owner`,
    epilogue: `gb_runner= gb_watcher=\n${LEFT_NOTHING}\ngb_left_nothing || {\n${KILL_MARKED}\n}`,
  };
}

const accepted = (tasks: Task[]): Accepted => ({
  result: 'accepted',
  nativeIds: tasks.map(({ id }) => id),
  held: false,
});

function* submit(launch: Launch): Conversation<SubmitResult> {
  const tasks = tasksOf(launch);
  const environment = PASSED_ON.map((name) => `\${${name}+"${name}=$${name}"}`).join(' ');
  yield* ask(
    script(
      `set -e; cd ${quote(launchDirectory(launch))}`,
      ...tasks.map(
        (task) =>
          `env -i ${environment} ${marked(markerOf(task))} setsid -f bash ${JOB_FILE} ${task.slot} ${markerOf(task)} >/dev/null 2>&1`,
      ),
    ),
  );
  return accepted(tasks);
}

/** Runs shell text for each task, with its processes in `gb_pids`, and its wrapper in `gb_wrapper` if that is one. */
const forEach = (tasks: Task[], text: string): string =>
  script(
    `gb_find() { gb_pids=; ${FIND_MARKED}; }
visit() {
  gb_marker=$1 gb_task=$2 gb_owner= gb_boot= gb_wrapper=
  read -r gb_owner gb_boot 2>/dev/null <"$gb_task/claim/owner"
  gb_pids=
  [ -s "$gb_task/exit" ] || gb_find
  case "$gb_pids " in *" $gb_owner "*) gb_wrapper=$gb_owner ;; esac
${text}
}`,
    ...tasks.map((task) => `visit ${markerOf(task)} ${quote(taskDirectory(task))}`),
    'exit 0',
  );

const STATES: Record<string, NativeStatus> = {
  running: { state: 'running' },
  finished: { state: 'ended', verdict: 'finished' },
  withdrawn: { state: 'ended', verdict: 'finished', exitCode: CLAIM_TAKEN },
  killed: { state: 'ended', verdict: 'finished', signal: 9, message: 'The job was killed together with its wrapper.' },
  rebooted: { state: 'ended', verdict: 'nodeFailure', message: 'The machine was restarted.' },
  unknown: { state: 'gone' },
};

// Without its wrapper nothing would enforce a job's limits, so what is left of it is killed.
const TELL_STATE = `if [ -s "$gb_task/exit" ]; then echo finished; return; fi
if [ -n "$gb_wrapper" ] || { [ -n "$gb_pids" ] && [ -z "$gb_owner" ]; }; then echo running; return; fi
[ -z "$gb_pids" ] || { ${KILL_MARKED}; }
read -r gb_now <${BOOT_ID}
if [ -f "$gb_task/claim" ]; then echo withdrawn
elif [ ! -d "$gb_task/claim" ]; then echo unknown
elif [ "\${gb_boot:-$gb_now}" = "$gb_now" ]; then echo killed
else echo rebooted; fi`;

function* status(tasks: Task[]): Conversation<Map<string, NativeStatus>> {
  const reply = yield* ask(forEach(tasks, TELL_STATE));
  const words = lines(reply);
  return new Map(
    tasks.map(({ id }, at) => {
      const state = STATES[words[at] ?? ''];
      if (!state) throw unreadable('/proc', reply);
      return [id, state];
    }),
  );
}

function* cancel(tasks: Task[]): Conversation<void> {
  yield* withdrawByClaim(tasks);
  yield* ask(forEach(tasks, '[ -z "$gb_wrapper" ] || { kill -TERM $gb_wrapper; kill -CONT $gb_wrapper; }'));
  // The wrappers share one period in which to stop their commands and leave their marks.
  const waitThenKill = `while [ -n "$gb_wrapper" ] && [ ! -s "$gb_task/exit" ] && [ $((gb_tenths -= 1)) -gt 0 ]; do sleep 0.1; done
${KILL_MARKED}`;
  yield* ask(`gb_tenths=${(GRACE_SECONDS + 3) * 10}\n${forEach(tasks, waitThenKill)}`);
}

const SIGNALS = {
  freeze: STOP_MARKED,
  thaw: '[ -z "$gb_pids" ] || kill -CONT $gb_pids',
  // Frozen first, so that the wrapper does not take it for the job's own end.
  kill: `${STOP_MARKED}\n${KILL_MARKED}`,
};

/** Acts on all of a job's processes, its wrapper among them. */
export function* signal(tasks: Task[], what: keyof typeof SIGNALS): Conversation<void> {
  if (tasks.length) yield* ask(forEach(tasks, SIGNALS[what]));
}

/** No job ever waits here. */
function* nothing(): Conversation<void> {}

export const executor: Translator = {
  hasQueue: false,
  features: () => ['cpus', 'mpi', 'memory', 'workdir'],
  files: (launch) => wrapperFiles(launch, dialect(launch)),
  survey,
  submit,
  *find(launch) {
    const tasks = tasksOf(launch);
    const states = [...(yield* status(tasks)).values()];
    return states.some((state) => state !== STATES.unknown && state !== STATES.withdrawn) ? accepted(tasks) : undefined;
  },
  status,
  cancel,
  hold: nothing,
  release: nothing,
  withdraw: withdrawByClaim,
};
