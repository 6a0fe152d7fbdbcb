// Why a job is where it is, and where one would go.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Demand } from '../broker/types';
import { arrayIndices } from '../model/array';
import { type Explanation, targetName } from '../model/explanation';
import { jobId } from '../model/ids';
import type { JobSpec } from '../model/job';
import { translatorFor } from '../sites/kinds';
import { type JobRecord, taskIn, workOf } from '../store/records';
import { launchOf } from './attempts';
import { waitsFor } from './dependencies';
import type { Engine } from './engine';
import { isDependent } from './queue';
import { waitOfTask } from './workflows/run';

/** A site that takes longer is shown as not yet asked. */
const PROBE_WAIT_MILLISECONDS = 2000;
const FORM_SURVEY_MILLISECONDS = 15_000;

export async function explainJob(
  { context: { queue, broker }, stations }: Engine,
  id: string,
): Promise<Explanation | undefined> {
  const job = queue.jobs.get(id);
  if (!job) return undefined;
  const found = workOf(job).spec.observe
    ? await stations.telescopes.explain(job)
    : broker.explain(queue.describe(job), Date.now());
  const explanation = job.state === 'queued' || job.state === 'pending' ? found : withoutStart(found);
  const summary = standing(job) ?? explanation.summary;
  const task = taskIn(job);
  // The rows treat the planned resource as one that the job asks for.
  const planned = job.state === 'queued' && !task?.spec.resource && task?.planned?.resource;
  return { ...explanation, summary: planned ? `${summary} The workflow's plan has it on ${planned}.` : summary };
}

/** For a job that waits for other jobs or for a person, whose time we cannot tell. */
const withoutStart = (explanation: Explanation): Explanation => ({
  ...explanation,
  start: undefined,
  ahead: undefined,
});

/** Undefined for a job that only the broker keeps waiting. */
function standing(job: JobRecord): string | undefined {
  const { state, reason, attempt, submission } = job;
  if (state === 'waiting') return isDependent(job) ? waitsFor(submission) : waitOfTask(job);
  if (!attempt) return state === 'held' ? reason : undefined;
  if (state === 'queued') return reason;
  const { resource, partition } = attempt.launch;
  const nativeId = attempt.nativeId ?? (attempt.launch.spec.observe ? undefined : 'a job of unknown id');
  const place = `It is ${state} at ${targetName(resource, partition)}${nativeId ? ` as ${nativeId}` : ''}.`;
  return reason ? `${place} ${reason}` : place;
}

export async function objection(engine: Engine, ownerId: string, spec: JobSpec): Promise<string | null> {
  const { runnable, summary } = await preview(engine, ownerId, spec, { brief: true });
  return runnable ? null : summary;
}

/** `brief` leaves out the forecasts and the analysis, which are most of the cost. */
export async function preview(
  engine: Engine,
  ownerId: string,
  spec: JobSpec,
  { scripts, brief }: { scripts?: boolean; brief?: boolean },
): Promise<Explanation> {
  if (spec.observe) return engine.stations.telescopes.preview(ownerId, spec);
  const { broker } = engine.context;
  const demand: Demand = { ownerId, spec, avoid: [] };
  const probes = broker
    .probes(demand, Date.now())
    .map(({ login, needs }) => engine.stations.contact(login).probe(needs));
  if (probes.length) await Promise.race([Promise.all(probes), sleep(PROBE_WAIT_MILLISECONDS)]);

  const now = Date.now();
  const found = broker.explain({ ...demand, id: '0', submission: 0, queuedAt: now, moves: 0 }, now, !brief);
  const explanation = spec.after.length ? withoutStart(found) : found;
  if (!scripts) return explanation;

  const jobs = (spec.array ? arrayIndices(spec.array).slice(0, 3) : [undefined]).map((index) => ({
    id: jobId(0, index),
    index,
  }));
  for (const candidate of broker.candidates(demand, now)) {
    const { login, partition } = candidate;
    const row = explanation.rows.find(
      ({ resource, target }) => resource === login.resource.name && target === partition,
    );
    const files = translatorFor(login.resource.kind).files(launchOf(candidate, { id: 0, inputs: [] }, jobs));
    if (row) row.script = Object.values(files)[0];
    // Someone is at the form, so the next ranking should be fresh.
    const isOld = login.state === 'ready' && now - login.surveyedAt > FORM_SURVEY_MILLISECONDS;
    if (isOld) void engine.stations.contact(login.id).refresh();
  }
  return explanation;
}
