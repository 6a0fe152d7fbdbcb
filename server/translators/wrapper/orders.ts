// How the broker speaks to a job that runs, and how the wrapper answers. It needs nothing of the scheduler.
import { type Task, taskDirectory } from '../../model/launch';
import type { Order } from '../../model/native';
import { ask, quoteAll, script } from '../shell';
import type { Conversation } from '../translator';

/** Vitals are written once in a tenth of the job's age, and at least this often. */
const REPORT_SECONDS = 60;

/**
 * Leaves the order in each task's directory. A wrapper on this machine is told to look, with a signal that any other
 * process ignores; on a node it looks by itself. May be repeated.
 */
export function* instruct(tasks: Task[], order: Order): Conversation<void> {
  yield* ask(
    script(
      `for task in ${quoteAll(tasks.map(taskDirectory))}; do`,
      order !== 'report' && `  echo ${order} >"$task/order.new" && mv -f "$task/order.new" "$task/order" || failed=1`,
      '  { read -r wrapper rest <"$task/claim/owner" && kill -URG "$wrapper"; } 2>/dev/null',
      'done',
      '[ -z "$failed" ]',
    ),
  );
}

/** Sets `gb_stat` to the fields after the name of `gb_pid`, or to nothing. A job chooses that name, line breaks and all. */
export const READ_STAT: string = `gb_stat=; while read -r gb_part; do gb_stat=\${gb_part##*) }; done 2>/dev/null <"/proc/$gb_pid/stat"`;

/**
 * `gb_clock` sets `gb_now`, in hundredths of a second. `gb_report` writes the line that marks.ts reads. A process's cpu
 * time passes to the parent that waits for it, so the sum holds what has ended too.
 */
export const attending = (checkpointing: string | false): string =>
  script(
    `gb_clock() { gb_now=0.0; read -r gb_now gb_rest </proc/uptime; gb_now=\${gb_now%.*}\${gb_now#*.}; }
gb_freeze() { for gb_round in 1 2; do gb_find; kill -STOP $gb_pids; done; }
gb_thaw() { gb_find; kill -CONT $gb_pids; gb_frozen=; }
gb_report() {
  gb_find; gb_ticks=0 gb_pages=0 gb_page=\${gb_page:-$(getconf PAGESIZE)}
  for gb_pid in $gb_self $gb_runner $gb_pids; do
    ${READ_STAT}
    set -- $gb_stat
    [ $# -lt 22 ] || gb_ticks=$((gb_ticks + \${12} + \${13} + \${14} + \${15})) gb_pages=$((gb_pages + \${22}))
  done
  gb_mark vitals "$gb_ticks $((gb_pages * gb_page)) \${gb_frozen:-0} \${gb_saved:-0} $gb_trouble"
  gb_clock; gb_pause=$(((gb_now - gb_began) / 10))
  gb_report_at=$((gb_now + (gb_pause < ${REPORT_SECONDS * 100} ? gb_pause : ${REPORT_SECONDS * 100})))
}
gb_attend() {
  gb_nudged= gb_order=; read -r gb_order <order
  case $gb_order$gb_frozen in
    suspend) gb_freeze; gb_frozen=1 gb_report_at=0 ;;
    resume1) gb_thaw; gb_report_at=0 ;;
  esac
  gb_clock
  [ $gb_now -lt $gb_report_at ] || gb_report`,
    checkpointing,
    '}',
  );
