// A job's processes are known by a resource limit that Linux ignores. Every descendant inherits it, whatever its parent,
// session or environment, and no process that reuses a pid has it.
import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import type { Task } from '../model/launch';
import { READ_STAT } from '../translators/wrapper';

const digitsOf = (text: string, count: number): string =>
  `${createHash('sha256').update(text).digest().readUIntBE(0, 6) % 10 ** count}`.padStart(count, '0');

/** Starts the marker of every job whose work directory is in this folder. */
const familyOf = (folder: string): string => `1${digitsOf(folder, 8)}`;

/** Nineteen digits, which still fit 63 bits. */
export function markerOf({ workdir, token, slot }: Pick<Task, 'workdir' | 'token' | 'slot'>): string {
  return familyOf(dirname(workdir)) + digitsOf(`${token}.${slot}`, 10);
}

/** As `gb_marker`, finds the processes of all those jobs. */
export const anyMarkerIn = (folder: string): string => `${familyOf(folder)}[0-9]*`;

/** Shell words that start a program, and all that it starts, under the marker. */
export const marked = (marker: string): string => `prlimit --locks=${marker}:${marker}`;

/**
 * Adds to `gb_pids` the living processes that bear `gb_marker`, but for those in `gb_spared`. Their descendants count
 * too, since a process can lower its own limit. A zombie with threads is a process whose first thread has ended.
 */
export const FIND_MARKED: string = `gb_seen= gb_next=$(grep -sl "^Max file locks  *[^ ]*  *$gb_marker " /proc/[0-9]*/limits)
  while gb_generation=$gb_next gb_next=; [ -n "$gb_generation" ]; do
    for gb_pid in $gb_generation; do
      gb_pid=\${gb_pid#/proc/}; gb_pid=\${gb_pid%/*}
      case "$gb_seen " in *" $gb_pid "*) continue ;; esac
      gb_seen="$gb_seen $gb_pid"
      set -- /proc/$gb_pid/task/*
      for gb_file; do
        gb_children=; read -r gb_children 2>/dev/null <"$gb_file/children"
        gb_next="$gb_next\${gb_children:+ $gb_children}"
      done
      case " $gb_spared " in *" $gb_pid "*) continue ;; esac
      ${READ_STAT}
      case $#:$gb_stat in *:|1:[ZX]*) ;; *) gb_pids="$gb_pids $gb_pid" ;; esac
    done
  done`;

/** Repeats, since a process may fork while it is being killed. It gives up on one that is stuck in the kernel. */
export const KILL_MARKED: string = `gb_tries=0
while gb_find; [ -n "$gb_pids" ] && [ $((gb_tries += 1)) -le 100 ]; do
  kill -KILL $gb_pids 2>/dev/null
  [ $gb_tries -lt 10 ] || sleep 0.02
done`;

/** Twice, since a process may fork while it is being stopped. */
export const STOP_MARKED =
  'for gb_round in 1 2; do gb_find; [ -z "$gb_pids" ] || kill -STOP $gb_pids 2>/dev/null; done';

/**
 * In bash: succeeds when a short job has certainly left no process. Searching all of /proc would cost more than the job
 * did, but within a second or two pids cannot come round, so only those given out since the wrapper's own can be its.
 * The last pid is read again each time, in case a process has forked and exited meanwhile.
 */
export const LEFT_NOTHING: string = `gb_left_nothing() {
  gb_pid=$gb_self
  while read -r gb_last </proc/sys/kernel/ns_last_pid && ((SECONDS < 2 && gb_last >= gb_pid && gb_last < gb_self + 200)); do
    ((gb_last > gb_pid)) || return 0
    while ((gb_pid < gb_last)); do
      [[ -d /proc/$((++gb_pid)) ]] || continue
      read -rd '' gb_limits </proc/$gb_pid/limits
      [[ $gb_limits != *" $gb_marker "* ]] || return 1
    done
  done
  return 1
}`;

/** Pages that processes share are divided among them, so a forked worker is not charged for its parent's. */
export const overMemory = (bytes: number): string =>
  `for gb_pid in $gb_pids; do echo /proc/$gb_pid/smaps_rollup; done | xargs grep -sh '^Pss:' |
      awk '{ kib += $2 } END { exit !(kib * 1024 > ${bytes}) }'`;
