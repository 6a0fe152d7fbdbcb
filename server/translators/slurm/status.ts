import { taskDirectory } from '../../model/launch';
import type { NativeStatus, Verdict } from '../../model/native';
import type { Usage } from '../../model/states';
import { parseSize } from '../../model/units';
import { filtered } from '../qsub';
import { ask, batches, lines, quote, script } from '../shell';
import type { Conversation, SubmittedTask } from '../translator';
import { expandId, PLAIN_OUTPUT, rowsUnder, seconds } from './replies';
import { SCHEDULER_LOG } from './request';

type Ended = Extract<NativeStatus, { state: 'ended' }>;

const VERDICTS: Record<string, Verdict> = {
  COMPLETED: 'finished',
  FAILED: 'finished',
  CANCELLED: 'cancelled',
  TIMEOUT: 'walltime',
  OUT_OF_MEMORY: 'memory',
  PREEMPTED: 'preempted',
  NODE_FAIL: 'nodeFailure',
  BOOT_FAIL: 'nodeFailure',
  DEADLINE: 'siteError',
};

/** Slurm reports a job that it could not launch, as when its log cannot be opened, as killed by this signal. */
const LAUNCH_FAILED = 53;

const NEVER_STARTS =
  /^(BadConstraints|DependencyNeverSatisfied|PartitionTimeLimit|InvalidQOS|(Account|QOS)NotAllowed|MaxMemPerLimit)$|^QOSMin|Max\w*Per(Job|Node)/;

function ended(state: string, code: number, signal: number, node: string | undefined, usage: Usage): Ended | undefined {
  const verdict = VERDICTS[state.split(' ')[0] ?? ''];
  if (!verdict) return undefined;
  if (signal === LAUNCH_FAILED)
    return { state: 'ended', verdict: 'siteError', message: 'Slurm could not launch the job' };
  const end = verdict !== 'finished' ? { message: state } : signal ? { signal } : { exitCode: code };
  return { state: 'ended', verdict, ...end, node, usage };
}

const nodeName = (text = ''): string | undefined => (/^(n\/a|None assigned|\(null\)|)$/.test(text) ? undefined : text);

/** Undefined for a state that this does not know, which is no news. */
function fromQueue([, state = '', waitStatus, host, time, reason = '']: string[]): NativeStatus | undefined {
  const node = nodeName(host);
  if (/^(RUNNING|COMPLETING|SIGNALING|STAGE_OUT|RESIZING)$/.test(state)) return { state: 'running', node };
  if (/^(SUSPENDED|STOPPED)$/.test(state)) return { state: 'suspended', node };
  if (/^(REQUEUE_HOLD|RESV_DEL_HOLD|SPECIAL_EXIT)$/.test(state)) return { state: 'held', reason: state };
  if (/^(PENDING|CONFIGURING|REQUEUED|REQUEUE_FED)$/.test(state)) {
    if (/held/i.test(reason)) return { state: 'held', reason };
    if (NEVER_STARTS.test(reason)) return { state: 'stuck', reason };
    return { state: 'pending', reason: reason === 'None' ? undefined : reason };
  }
  return ended(state, (Number(waitStatus) >> 8) & 255, Number(waitStatus) & 127, node, { wallSeconds: seconds(time) });
}

/**
 * An id may be given again, and a job may rename itself, so a job is known by its id and its launch's directory. That is
 * the last column, and ends in the token.
 */
const keyOf = (id: string, directory = ''): string => `${id} ${directory.replace(/.*\//, '')}`;

function* queue(): Conversation<Map<string, NativeStatus | undefined>> {
  const columns = 'JobArrayID:|,State:|,exit_code:|,BatchHost:|,TimeUsed:|,Reason:|,WorkDir:';
  const reply = yield* ask(`${PLAIN_OUTPUT}
${filtered(`squeue -a -r -t all -u "$(id -un)" -O '${columns}'`, '^JOBID|^[0-9].*/runs/[0-9a-z]+ *$')}`);
  const rows = rowsUnder('JOBID', 'squeue', reply);
  return new Map(rows.flatMap((row) => expandId(row[0] ?? '').map((id) => [keyOf(id, row.at(-1)), fromQueue(row)])));
}

/** Undefined while the accounting daemon does not answer. A site without one has an empty history. */
function* history(ids: string[]): Conversation<Map<string, Ended | undefined> | undefined> {
  const found = new Map<string, Ended | undefined>();
  for (const jobs of batches([...new Set(ids.map((id) => id.replace(/_.*/, '')))], 5000)) {
    const reply = yield `${PLAIN_OUTPUT}
sacct -P -u "$(id -un)" -j ${jobs.join(',')} -o JobID,State,ExitCode,NodeList,ElapsedRaw,TotalCPU,MaxRSS,WorkDir`;
    if (reply.status === 127 || /accounting storage is disabled/i.test(reply.stderr)) return found;
    if (reply.status !== 0 || /error/.test(reply.stderr)) return undefined;
    let usage: Usage | undefined;
    for (const row of rowsUnder('JobID', 'sacct', reply.stdout)) {
      const [name = '', state = '', exit = '', node, wall, cpu, memory] = row;
      const [job = '', step] = name.split('.');
      const [code = 0, signal = 0] = exit.split(':').map(Number);
      // Steps follow their job.
      if (!step) {
        usage = { wallSeconds: Number(wall), cpuSeconds: seconds(cpu) };
        for (const id of expandId(job))
          found.set(keyOf(id, row.at(-1)), ended(state, code, signal, nodeName(node), usage));
      }
      if (usage && memory && /[KMGT]$/.test(memory)) {
        usage.maxMemoryBytes = Math.max(usage.maxMemoryBytes ?? 0, parseSize(memory));
      }
    }
  }
  return found;
}

/** Without cgroups, a kill for memory shows only in the job's log. */
function* killedForMemory(tasks: SubmittedTask[]): Conversation<Map<string, string>> {
  if (!tasks.length) return new Map();
  const reply = yield* ask(
    script(
      `look() { [ ! -s "$2" ] || grep -a -m 1 'exceeded .*memory limit' "$2" | sed "s/^/$1 /"; }`,
      ...tasks.map((task) => `look ${task.nativeId} ${quote(`${taskDirectory(task)}/${SCHEDULER_LOG}`)}`),
    ),
  );
  return new Map(lines(reply).map((line) => [line.replace(/ .*/, ''), line.replace(/^\S+ (.*error: )?/, '')]));
}

export function* status(tasks: SubmittedTask[]): Conversation<Map<string, NativeStatus>> {
  const known = yield* queue();
  const own = ({ nativeId, token }: SubmittedTask): string => keyOf(nativeId, token);
  const left = tasks.filter((task) => !known.has(own(task)));
  const past = yield* history(left.map(({ nativeId }) => nativeId));
  if (past) for (const key of left.map(own)) known.set(key, past.get(key) ?? { state: 'gone' });

  const wasKilled = (news?: NativeStatus): news is Ended =>
    news?.state === 'ended' && (news.verdict === 'cancelled' || (news.verdict === 'finished' && news.exitCode !== 0));
  const overMemory = yield* killedForMemory(tasks.filter((task) => wasKilled(known.get(own(task)))));

  const statuses = new Map<string, NativeStatus>();
  for (const task of tasks) {
    const news = known.get(own(task));
    const message = overMemory.get(task.nativeId);
    if (news) statuses.set(task.id, message && wasKilled(news) ? { ...news, verdict: 'memory', message } : news);
  }
  return statuses;
}
