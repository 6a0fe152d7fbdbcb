// Reads the engine's records back from the store.

import type { Command } from '../model/commands';
import { taskName } from '../model/ids';
import { type JobSpec, type StoredFile, withOverrides } from '../model/job';
import { withCheckpoints } from '../model/launch';
import { type AttemptPhase, type Cause, type JobState, LIVE_PHASES, LIVE_STATES, type Outcome } from '../model/states';
import type { WorkflowSettings } from '../model/workflow';
import type { Database, Prisma, Transaction } from './database';
import type { JobRecord, LaunchDetails, LaunchRecord, Progress, SubmissionRecord } from './records';
import { inputsOf, workOf } from './records';
import { inParts } from './rows';
import { loadWorkflow } from './workflows';

async function toRecords(db: Database, rows: Prisma.JobModel[]): Promise<JobRecord[]> {
  const ids = [...new Set(rows.map((row) => row.submissionId))];
  const stored = await inParts(ids, (part) => db.submission.findMany({ where: { id: { in: part } } }));
  const submissions = new Map(
    stored.map(({ id, ownerId, spec, inputs }): [number, SubmissionRecord] => [
      id,
      { id, ownerId, spec: spec as unknown as JobSpec, inputs: inputs as unknown as StoredFile[], jobs: new Set() },
    ]),
  );
  for (const { id, workflow } of stored) {
    const submission = submissions.get(id) as SubmissionRecord;
    if (workflow) submission.workflow = await loadWorkflow(db, id, workflow as unknown as WorkflowSettings);
  }
  const submittedAt = new Map(stored.map(({ id, createdAt }) => [id, Number(createdAt)]));
  return rows
    .sort((a, b) => a.submissionId - b.submissionId || a.position - b.position)
    .map((row) => ({
      id: row.id,
      submission: submissions.get(row.submissionId) as SubmissionRecord,
      position: row.position,
      index: row.arrayIndex ?? undefined,
      task: row.taskId ? taskName(row.taskId) : undefined,
      state: row.state as JobState,
      reason: row.reason ?? undefined,
      cause: (row.cause as Cause | null) ?? undefined,
      exitCode: row.exitCode ?? undefined,
      resource: row.resource ?? undefined,
      attemptCount: row.attemptCount,
      progress: (row.progress as Progress | null) ?? {},
      queuedAt: submittedAt.get(row.submissionId),
      startedAt: row.startedAt?.getTime(),
      endedAt: row.endedAt?.getTime(),
    }));
}

/** Every job that has not ended, with its live attempt. */
export async function loadLive(db: Database): Promise<JobRecord[]> {
  const jobs = await toRecords(db, await db.job.findMany({ where: { state: { in: LIVE_STATES } } }));
  const byId = new Map(jobs.map((job) => [job.id, job]));

  const attempts = await db.attempt.findMany({ where: { phase: { in: LIVE_PHASES } } });
  const tokens = [...new Set(attempts.map(({ token }) => token))];
  const stored = await inParts(tokens, (part) =>
    db.launch.findMany({ where: { token: { in: part } }, omit: { scripts: true } }),
  );
  const storedByToken = new Map(stored.map((launch) => [launch.token, launch]));
  const launches = new Map<string, LaunchRecord>();

  for (const row of attempts) {
    const job = byId.get(row.jobId);
    const launchRow = storedByToken.get(row.token);
    if (!job || !launchRow) continue;
    const { token, loginId, resource, target, details } = launchRow;
    const launch = launches.get(token) ?? {
      ...(details as unknown as LaunchDetails),
      token,
      loginId,
      resource,
      partition: target,
      submission: job.submission.id,
      spec: withOverrides(workOf(job).spec, job.progress.overrides),
      inputs: withCheckpoints(inputsOf(job), (details as unknown as LaunchDetails).jobs),
    };
    launches.set(token, launch);
    job.attempt = {
      id: row.id,
      job,
      launch,
      slot: row.slot,
      number: row.number,
      phase: row.phase as AttemptPhase,
      nativeId: row.nativeId ?? undefined,
      node: row.node ?? undefined,
      held: row.held,
      outcome: (row.outcome as Outcome | null) ?? undefined,
      createdAt: row.createdAt.getTime(),
      startedAt: row.startedAt?.getTime(),
      endedAt: row.endedAt?.getTime(),
    };
  }
  return jobs;
}

export async function loadSubmissions(db: Database, ids: number[]): Promise<JobRecord[]> {
  return toRecords(db, await inParts(ids, (part) => db.job.findMany({ where: { submissionId: { in: part } } })));
}

export async function loadJobs(db: Database, ids: string[]): Promise<JobRecord[]> {
  return toRecords(db, await inParts(ids, (part) => db.job.findMany({ where: { id: { in: part } } })));
}

export async function loadCommands(db: Transaction): Promise<{ id: number; command: Command }[]> {
  const rows = await db.command.findMany({ orderBy: { id: 'asc' } });
  return rows.map(({ id, body }) => ({ id, command: body as unknown as Command }));
}

/** Of a job or a whole array: a job that ended badly, or else one that has not ended. Undefined once all have succeeded. */
export async function firstUnsuccessful(
  db: Database,
  id: string,
): Promise<{ id: string; state: JobState } | undefined> {
  const scope = id.includes('.') ? { OR: [{ id }, { taskId: id }] } : { submissionId: Number(id) };
  const find = (states: JobState[]) =>
    db.job.findFirst({ where: { ...scope, state: { in: states } }, select: { id: true, state: true } });
  // One query for both kinds decides that all have succeeded, since a job may change its kind between two.
  const any = await find([...LIVE_STATES, 'failed', 'cancelled']);
  const job = any && ((await find(['failed', 'cancelled'])) ?? any);
  return job ? { id: job.id, state: job.state as JobState } : undefined;
}
