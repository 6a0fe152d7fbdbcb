// The engine's writes. It notes what has changed, and commits it all together.

import type { Lessons } from '../broker/forecast/forecaster';
import type { StoredFile } from '../model/job';
import { nodeCount, totalMemory } from '../model/job';
import type { Share } from '../model/policy';
import type { JobState } from '../model/states';
import type { LoginSurvey } from '../model/survey';
import type { TelescopeRecord } from '../model/telescope-views';
import type { WorkflowPlan } from '../model/workflow';
import { announceEnds, announceTroubles, type LoginNews } from './announcements';
import { type Database, Prisma } from './database';
import type { Content } from './file-store';
import { checkLease } from './lease';
import type { AttemptRecord, JobRecord, LaunchDetails, LaunchRecord } from './records';
import { inParts, type Row, storable, write } from './rows';
import type { Spent } from './spent';
import { reopenStretches } from './usage';

export interface LoginObservation extends LoginNews {
  survey?: LoginSurvey;
  surveyedAt: number;
  telescope?: TelescopeRecord;
}

export interface LoadSample {
  resource: string;
  cpus: number;
  busyCpus: number;
  waitingJobs: number;
}

const json = (value: unknown): string | undefined =>
  JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? storable(part) : part));
const date = (at: number | undefined): Date | undefined => (at === undefined ? undefined : new Date(at));
/** A number from a site that its column cannot hold would fail the commit, and again after every restart. */
const integer = (value: number): number => Math.max(-(2 ** 31), Math.min(Math.round(value) || 0, 2 ** 31 - 1));

class Changes {
  readonly launches = new Map<string, Row>();
  readonly attempts = new Set<AttemptRecord>();
  readonly jobs = new Map<string, JobRecord>();
  readonly logins = new Map<number, LoginObservation>();
  readonly files: Row[] = [];
  readonly events: Row[] = [];
  readonly samples: Row[] = [];
  readonly plans: Row[] = [];
  readonly shares: Row[] = [];
  readonly lessons = new Map<string, Row>();
  readonly spent: Row[] = [];
  readonly swept: string[] = [];
  readonly endedSubmissions = new Set<number>();
  readonly erasedLaunches: string[] = [];
  readonly doneCommands: number[] = [];
}

export class Journal {
  private next: Changes | undefined;
  private committed: Promise<void> = Promise.resolve();

  /** A commit that fails rejects every later one, since memory is then ahead of the store. */
  constructor(
    private readonly db: Database,
    private readonly epoch: number,
    private readonly onCommit: () => void,
  ) {}

  /** Resolves once all that has been noted so far is durable. */
  flush(): Promise<void> {
    return this.committed;
  }

  job(job: JobRecord): void {
    this.changes().jobs.set(job.id, job);
  }

  attempt(attempt: AttemptRecord): void {
    this.changes().attempts.add(attempt);
  }

  launch(launch: LaunchRecord, files: Record<string, string>): void {
    const { token, loginId, resource, partition, workdir, jobs, account, settings } = launch;
    const details = json({ workdir, jobs, account, settings } satisfies LaunchDetails);
    const scripts = json(Object.entries(files).map(([name, text]) => ({ name, text })));
    const place = { token, loginId, resource, target: partition };
    this.changes().launches.set(token, { ...place, details, scripts, ...requestOf(launch) });
  }

  /** Removes a committed launch that no scheduler ever had, with its attempts. */
  erase(token: string): void {
    this.changes().erasedLaunches.push(token);
  }

  file({ id }: AttemptRecord, role: 'log' | 'output', file: StoredFile & Content): void {
    const { path, hash, size, executable, content } = file;
    this.changes().files.push({
      attemptId: id,
      role,
      path,
      hash,
      size: BigInt(size),
      executable,
      content: content ?? undefined,
    });
  }

  spent(spent: Spent): void {
    this.changes().spent.push({ id: spent.task.id, loginId: spent.loginId, body: json(spent) });
  }

  swept(attemptId: string): void {
    this.changes().swept.push(attemptId);
  }

  event(submissionId: number, jobId: string | undefined, state: JobState, message: string, at: number): void {
    this.changes().events.push({ submissionId, jobId, at: date(at), state, message });
  }

  /** Its last live job has ended. */
  ended(submissionId: number): void {
    this.changes().endedSubmissions.add(submissionId);
  }

  login(id: number, observation: LoginObservation): void {
    this.changes().logins.set(id, observation);
  }

  sample(sample: LoadSample, at: number): void {
    const [cpus, busyCpus, waitingJobs] = [sample.cpus, sample.busyCpus, sample.waitingJobs].map(integer);
    this.changes().samples.push({ ...sample, cpus, busyCpus, waitingJobs, at: date(at) });
  }

  shares(shares: Share[], at: number): void {
    this.changes().shares.push({ at: date(at), shares: json(shares) });
  }

  lessons(resource: string, lessons: Lessons): void {
    this.changes().lessons.set(resource, { resource, lessons: json(lessons) });
  }

  plan(submissionId: number, plan: WorkflowPlan): void {
    this.changes().plans.push({ submissionId, body: JSON.stringify(plan) });
  }

  commandDone(id: number): void {
    this.changes().doneCommands.push(id);
  }

  /** The next commit waits for the last, and for the rest of this turn of the event loop. */
  private changes(): Changes {
    if (!this.next) {
      const changes = new Changes();
      this.next = changes;
      this.committed = this.committed.then(async () => {
        await new Promise(setImmediate);
        this.next = undefined;
        await this.commit(changes);
        this.onCommit();
      });
    }
    return this.next;
  }

  private async commit(changes: Changes): Promise<void> {
    // The records go on changing while the transaction runs.
    const jobs = Array.from(changes.jobs.values(), jobRow);
    const attempts = Array.from(changes.attempts, attemptRow);
    const erased = new Set(changes.erasedLaunches);
    await this.db.$transaction(async (transaction) => {
      await checkLease(transaction, this.epoch);
      for (const token of erased) {
        await transaction.$executeRaw`DELETE FROM "Attempt" WHERE token = ${token}`;
        await transaction.$executeRaw`DELETE FROM "Launch" WHERE token = ${token}`;
      }
      await write(transaction, 'Job', jobs, ['id']);
      await write(transaction, 'Launch', [...changes.launches.values()]);
      const kept = attempts.filter(({ token }) => !erased.has(token as string));
      await write(transaction, 'Attempt', kept, ['id']);
      await reopenStretches(
        transaction,
        kept.flatMap(({ endedAt }) => (endedAt ? Number(endedAt) : [])),
      );
      await write(transaction, 'AttemptFile', changes.files, ['attemptId', 'role', 'path']);
      await write(transaction, 'Spent', changes.spent, ['id']);
      await inParts(changes.swept, async (ids) => [
        await transaction.$executeRaw`DELETE FROM "Spent" WHERE id IN (${Prisma.join(ids)})`,
      ]);
      await write(transaction, 'Event', changes.events);
      await write(transaction, 'Plan', changes.plans);
      await write(transaction, 'Sample', changes.samples, ['at', 'resource']);
      await write(transaction, 'ShareSample', changes.shares, ['at']);
      await write(transaction, 'Forecast', [...changes.lessons.values()], ['resource']);
      await announceEnds(transaction, [...changes.endedSubmissions]);
      await announceTroubles(transaction, changes.logins);
      for (const [id, { state, message, survey, surveyedAt, telescope }] of changes.logins) {
        await transaction.$executeRaw`
          UPDATE "Login" SET state = ${state}, message = ${message ? storable(message) : null},
            survey = ${json(survey) ?? null}, "surveyedAt" = ${survey ? date(surveyedAt) : null},
            telescope = ${json(telescope) ?? null}
          WHERE id = ${id}`;
      }
      await inParts(changes.doneCommands, async (ids) => [
        await transaction.$executeRaw`DELETE FROM "Command" WHERE id IN (${Prisma.join(ids)})`,
      ]);
    });
  }
}

function requestOf({ spec }: LaunchRecord): Row {
  const { project, queue, cpus, timeSeconds } = spec;
  const memory = totalMemory(spec);
  const gpus = integer((spec.gpus?.count ?? 0) * (nodeCount(spec) ?? 1));
  const memoryBytes = memory && BigInt(Math.min(memory, Number.MAX_SAFE_INTEGER));
  return { project, queue, cpus, gpus, memoryBytes, timeSeconds };
}

function jobRow(job: JobRecord): Row {
  const { id, submission, position, index, state, reason, cause, exitCode, resource, attemptCount } = job;
  return {
    ...{ id, submissionId: submission.id, position, arrayIndex: index, ownerId: submission.ownerId },
    ...{
      state,
      reason,
      cause,
      exitCode: exitCode && integer(exitCode),
      resource,
      attemptCount,
      progress: json(job.progress),
    },
    ...{ startedAt: date(job.startedAt), endedAt: date(job.endedAt) },
  };
}

function attemptRow(attempt: AttemptRecord): Row {
  const { id, launch, slot, job, number, phase, nativeId, node, held, outcome } = attempt;
  return {
    ...{ id, token: launch.token, slot, jobId: job.id, number, phase, nativeId, node, held, outcome: json(outcome) },
    ...{ createdAt: date(attempt.createdAt), startedAt: date(attempt.startedAt), endedAt: date(attempt.endedAt) },
  };
}
