// The steps that every submission takes, whether of a job or a workflow.
import { isDeepStrictEqual } from 'node:util';
import type { EngineService } from '../engine/service';
import { InputError, invalid, type Problem, relocated } from '../model/errors';
import { jobId } from '../model/ids';
import type { JobSpec, StoredFile } from '../model/job';
import { withReductions } from '../model/reduction';
import type { TesRecord } from '../model/tes';
import type { Submitted, Viewer } from '../model/views';
import { demandsOf, type TaskDefinition } from '../model/workflow';
import { batched } from '../store/batching';
import type { Database } from '../store/database';
import { ownersOf } from '../store/jobs';
import { inParts } from '../store/rows';
import { addSubmission, type Definition, submissionWithKey, type Work, workOfSubmission } from '../store/submissions';
import { uploadedSizes } from '../store/uploads';
import { checkAdmission } from './admission';
import { actsFor } from './auth/permissions';
import { conflict, unlessAway } from './errors';
import { statusOf } from './routers/job-queue';
import type { Context } from './trpc';

const MOST_PREVIEWS = 100;

type Caller = Context & { viewer: Viewer };

export async function submit(
  caller: Caller,
  given: Work,
  { idempotencyKey, requireRunnable, tes }: { idempotencyKey?: string; requireRunnable: boolean; tes?: TesRecord },
): Promise<Submitted> {
  const { db, engine, viewer } = caller;
  const work = given.spec.reduce ? withReductions(given.spec, given.inputs) : given;
  const earlier = (): Promise<number | undefined> => repeated(db, viewer, idempotencyKey, work);
  let id = await earlier();
  if (!id) {
    await checkWork(db, viewer, work);
    const refusal = requireRunnable && (await objection(caller, work));
    if (refusal) throw invalid('', refusal);
    id = (await addSubmission(db, { ...work, ownerId: viewer.id, idempotencyKey, tes })) ?? (await earlier());
    if (!id) throw new Error('A submission was neither stored nor found by its key.');
  }
  // The job is stored: whatever goes wrong from here on, its owner must learn its id.
  await engine.wake().catch(() => undefined);
  const [status, warning] = await Promise.all([
    statusOf(db, viewer, jobId(id)),
    requireRunnable ? null : objection(caller, work).catch(() => null),
  ]);
  return { ...status, warning };
}

type Part = Definition & Partial<Pick<TaskDefinition, 'name'>>;

const partsOf = (work: Work): Part[] => work.workflow?.tasks ?? [work];
const distinct = (parts: Part[]): Part[] => [...new Map(parts.map((part) => [demandsOf(part.spec), part])).values()];
const within = ({ name }: Part, { path, message }: Problem): Problem => ({
  path: name ? `tasks.${name}.${path}` : path,
  message,
});

type Question = { user: string; spec: JobSpec };

const askInBatch = batched(async (engine: EngineService, jobs: Question[]) => {
  const objections = await engine.objections({ jobs });
  return new Map(jobs.map((job, at) => [job, objections[at]]));
});

/** An observation may have to wait until the nights are planned, and would hold up its batch. */
async function objectionTo(engine: EngineService, job: Question): Promise<string | null | undefined> {
  return job.spec.observe ? (await engine.objections({ jobs: [job] }))[0] : askInBatch(engine, job);
}

/** Why no registered resource could ever run it. */
async function objection({ engine, viewer }: Caller, work: Work): Promise<string | null> {
  for (const { name, spec } of distinct(partsOf(work)).slice(0, MOST_PREVIEWS)) {
    const reason = await unlessAway(objectionTo(engine, { user: viewer.id, spec }));
    if (reason) return name ? `Task ${name}: ${reason}` : reason;
  }
  return null;
}

/** The submission that this one repeats. */
async function repeated(
  db: Database,
  viewer: Viewer,
  key: string | undefined,
  work: Work,
): Promise<number | undefined> {
  const id = key === undefined ? undefined : await submissionWithKey(db, viewer.id, key);
  if (id && !isDeepStrictEqual(await workOfSubmission(db, id), JSON.parse(JSON.stringify(work)))) {
    throw conflict(`The idempotency key was already used for job ${id}, which differs from this one.`);
  }
  return id;
}

/** That the policy admits it, and that the jobs and files which it names are the viewer's. */
export async function checkWork(db: Database, viewer: Viewer, work: Work): Promise<void> {
  const parts = partsOf(work);
  for (const part of distinct(parts)) {
    await checkAdmission(db, viewer, part.spec).catch((error: unknown) => {
      throw relocated(error, (one) => within(part, one));
    });
  }

  const problems: Problem[] = [];
  const owners = await ownersOf(db, work.spec.after);
  for (const id of work.spec.after) {
    const ownerId = owners.get(id);
    if (!ownerId) problems.push({ path: 'after', message: `there is no job ${id}` });
    else if (!actsFor(viewer, ownerId)) problems.push({ path: 'after', message: `job ${id} belongs to another user` });
  }

  const hashes = [...new Set(parts.flatMap(({ inputs }) => inputs.map(({ hash }) => hash)))];
  const sizes = new Map(await inParts(hashes, async (some) => [...(await uploadedSizes(db, viewer.id, some))]));
  for (const part of parts) {
    for (const message of inputFaults(part, sizes)) problems.push(within(part, { path: 'inputs', message }));
    if (problems.length) throw new InputError(problems);
  }
}

export function* inputFaults(
  { spec, inputs }: { spec: Pick<JobSpec, 'inputs' | 'workdir'>; inputs: StoredFile[] },
  sizes: Map<string, number>,
): Generator<string> {
  for (const { path, hash, size } of inputs) {
    if (!sizes.has(hash)) yield `"${path}" has not been uploaded`;
    else if (sizes.get(hash) !== size) yield `"${path}" was uploaded with ${sizes.get(hash)} bytes, not ${size}`;
  }
  if (spec.inputs.length && !inputs.length) yield `no file was uploaded for "${spec.inputs[0]}"`;
  if (spec.workdir && inputs.length) yield 'cannot go with workdir';
}
