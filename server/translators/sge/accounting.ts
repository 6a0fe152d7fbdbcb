// How jobs ended. They leave qstat at once, and reach the accounting file some seconds later.
import type { NativeStatus, Verdict } from '../../model/native';
import { nativeName } from '../directives';
import { exitOf, secondsOf } from '../qsub';
import { quote, quoteAll } from '../shell';
import type { Conversation } from '../translator';
import { bytesOf, parseSettings, type Settings } from './replies';

/** qacct reads the whole file, which at an old site takes longer than a status query may. */
const PATIENCE_SECONDS = 20;

const FIELDS = 'qname|hostname|jobname|jobnumber|taskid|failed|exit_status|ru_wallclock|cpu|maxvmem|category';

const KEEP_NAMED = `/^====/ { record = "" }
/^(${FIELDS}) / { record = record $0 "\\n" }
$1 == "jobname" { wanted = index(names, " " $2 " ") }
wanted && record { printf "%s", record; record = "" }
/^====/ { wanted = 0 }`;

// The codes of `failed` are in sge_status(5).
const RAN_TO_ITS_END = [0, 12, 13, 14, 15, 16, 17, 30, 100];
const NODE_FAILED = [18, 19, 21];
const RESCHEDULED = [24, 25];
const OVER_A_LIMIT = 37;

/**
 * The last record of each job of these launches, by name and native id, since an id may come again. Many login hosts
 * cannot read the accounting file, so a failure here only means that nothing is known.
 */
export function* askAccounting(tokens: string[]): Conversation<Map<string, Settings>> {
  if (!tokens.length) return new Map();
  const names = ` ${[...new Set(tokens)].map(nativeName).join(' ')} `;
  const qacct = `timeout ${PATIENCE_SECONDS} qacct -o "$(id -un)" -j ${quote(nativeName('*'))}`;
  const { stdout } = yield `${qacct} | awk -v names=${quote(names)} ${quote(KEEP_NAMED)}`;
  const records = parseSettings(stdout, 'qname').filter((record) => record.failed && record.exit_status);
  return new Map(
    records.map((record) => [
      `${record.jobname} ${record.jobnumber}${/^\d/.test(record.taskid ?? '') ? `.${record.taskid}` : ''}`,
      record,
    ]),
  );
}

const failureOf = (record: Settings): number => Number.parseInt(record.failed ?? '', 10);
const requestedTime = (record: Settings): string | undefined => /\bh_rt=([\d:]+)/.exec(record.category ?? '')?.[1];

/** One code stands for time and for memory. For a job that named no time, its queue's limit tells them apart. */
export function* askTimeLimits(records: Settings[]): Conversation<Map<string | undefined, string | undefined>> {
  const unclear = records.filter((record) => failureOf(record) === OVER_A_LIMIT && !requestedTime(record));
  const queues = [...new Set(unclear.flatMap(({ qname }) => qname ?? []))];
  if (!queues.length) return new Map();
  const { stdout } = yield `for queue in ${quoteAll(queues)}; do qconf -sq "$queue"; done`;
  return new Map(parseSettings(stdout, 'qname').map((queue) => [queue.qname, queue.h_rt?.split(',')[0]]));
}

export function ending(record: Settings, queueTimeLimit: string | undefined): NativeStatus {
  const amount = (text: string | undefined): number | undefined => (text ? Number.parseFloat(text) : undefined);
  const wallSeconds = amount(record.ru_wallclock);
  const isLate = (wallSeconds ?? 0) >= (secondsOf(requestedTime(record) ?? queueTimeLimit) ?? Infinity);
  const exit = exitOf(amount(record.exit_status) ?? 0);
  const verdict = verdictOf(record, isLate && 'signal' in exit);
  return {
    state: 'ended',
    verdict,
    ...(verdict !== 'siteError' && exit),
    message: verdict === 'finished' ? undefined : `Grid Engine: failed ${record.failed?.replace(/\s+:/, ':')}`,
    node: record.hostname,
    usage: {
      wallSeconds,
      cpuSeconds: amount(record.cpu),
      maxMemoryBytes: Math.round(bytesOf(record.maxvmem) ?? 0) || undefined,
    },
  };
}

function verdictOf(record: Settings, wasKilledLate: boolean): Verdict {
  const failure = failureOf(record);
  if (wasKilledLate) return 'walltime';
  if (failure === OVER_A_LIMIT) return 'memory';
  if (RAN_TO_ITS_END.includes(failure)) return 'finished';
  if (RESCHEDULED.includes(failure)) return 'preempted';
  if (NODE_FAILED.includes(failure)) return 'nodeFailure';
  // Later versions have a code for each limit, and name it.
  const [, limit] = /enforced (\w+)/.exec(record.failed ?? '') ?? [];
  if (limit) return /_(rt|cpu)$/.test(limit) ? 'walltime' : 'memory';
  return 'siteError';
}
