import type { Survey } from '../model/survey';
import { KiB } from '../model/units';
import { ask, lines, unreadable } from '../translators/shell';
import type { Conversation } from '../translators/translator';

/**
 * The machine as one node. It has no scheduler to say what is taken, so all of it is reported free and the broker counts
 * its own jobs against that.
 */
export function* survey(): Conversation<Survey> {
  const reply = yield* ask(`set -e
unset OMP_NUM_THREADS OMP_THREAD_LIMIT
for program in prlimit setsid; do command -v $program >/dev/null || { echo "$program is missing: install util-linux" >&2; exit 1; }; done
command -v bash >/dev/null || { echo "bash is missing" >&2; exit 1; }
uname -n; nproc
awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo
cut -d ' ' -f 1 /proc/loadavg`);
  const [name, ...numbers] = lines(reply);
  const [cpus, kibibytes, load = 0] = numbers.map(Number);
  if (!name || !cpus || !kibibytes) throw unreadable('/proc', reply);
  const memoryBytes = kibibytes * KiB;
  return {
    nodes: [{ name, up: true, cpus, freeCpus: cpus, memoryBytes, freeMemoryBytes: memoryBytes, gpus: 0, freeGpus: 0 }],
    partitions: [
      {
        name: 'local',
        isDefault: true,
        up: true,
        nodes: [name],
        pendingJobs: 0,
        pendingCpus: 0,
        attributes: { LoadAvg: load },
      },
    ],
    settings: {},
  };
}
