// A job's processes are known by a resource limit that Linux ignores. Every descendant inherits it, whatever its parent,
// session or environment, and no process that reuses a pid has it.
import { createHash } from 'node:crypto';
import type { Task } from '../model/launch';

export function markerOf({ token, slot }: Pick<Task, 'token' | 'slot'>): number {
  return 2 ** 48 + createHash('sha256').update(`${token}.${slot}`).digest().readUIntBE(0, 6);
}

/** Shell words that start a program, and all that it starts, under the marker. */
export const marked = (marker: number): string => `prlimit --locks=${marker}:${marker}`;

/**
 * Adds to `gb_pids` the living processes that bear `gb_marker`, but for those in `gb_spared`. A zombie with threads is
 * a process whose first thread has ended.
 */
export const FIND_MARKED: string = `for gb_file in $(grep -sl "^Max file locks  *[^ ]*  *$gb_marker " /proc/[0-9]*/limits); do
    gb_pid=\${gb_file#/proc/}; gb_pid=\${gb_pid%/*}
    case " $gb_spared " in *" $gb_pid "*) continue ;; esac
    read -r gb_stat 2>/dev/null <"/proc/$gb_pid/stat" || continue
    set -- /proc/$gb_pid/task/*
    case $#\${gb_stat##*) } in 1[ZX]*) ;; *) gb_pids="$gb_pids $gb_pid" ;; esac
  done`;

/** Repeats, since a process may fork while it is being killed. It gives up on one that is stuck in the kernel. */
export const KILL_MARKED: string = `gb_tries=0
while gb_find; [ -n "$gb_pids" ] && [ $((gb_tries += 1)) -le 100 ]; do
  kill -KILL $gb_pids 2>/dev/null
  [ $gb_tries -lt 10 ] || sleep 0.02
done`;

/** Pages that processes share are divided among them, so a forked worker is not charged for its parent's. */
export const overMemory = (bytes: number): string =>
  `for gb_pid in $gb_pids; do echo /proc/$gb_pid/smaps_rollup; done | xargs grep -sh '^Pss:' |
      awk '{ kib += $2 } END { exit !(kib * 1024 > ${bytes}) }'`;
