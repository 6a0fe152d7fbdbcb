// Rows for tests, among them those that only the engine writes.
import { validate } from '../model/fields';
import { attemptId, submissionOf } from '../model/ids';
import { type JobFile, jobFile } from '../model/job-file';
import type { AttemptPhase, JobState, Outcome } from '../model/states';
import type { Role, Viewer } from '../model/views';
import { json } from './columns';
import type { Database, Prisma } from './database';
import { addSubmission } from './submissions';
import { addUser } from './users';

export function someUser(db: Database, name: string, role: Role = 'user'): Promise<Viewer> {
  return addUser(db, { name, email: `${name}@example.org`, role });
}

export async function someJob(db: Database, ownerId: string, file: JobFile = {}): Promise<string> {
  const spec = validate(jobFile, { script: 'true', ...file });
  return String(await addSubmission(db, { ownerId, spec, inputs: [] }));
}

export async function setJob(db: Database, id: string, data: Prisma.JobUpdateInput): Promise<void> {
  await db.job.update({ where: { id }, data });
}

export interface AttemptFixture {
  phase?: AttemptPhase;
  loginId?: number;
  resource?: string;
  outcome?: Outcome;
  createdAt?: Date;
  startedAt?: Date;
  endedAt?: Date;
  files?: { role: string; path: string; hash: string; size: number; executable?: boolean }[];
}

export async function someAttempt(db: Database, jobId: string, fixture: AttemptFixture = {}): Promise<string> {
  const {
    phase = 'ended',
    loginId = 1,
    resource = 'local',
    createdAt = new Date(),
    outcome,
    files = [],
    ...times
  } = fixture;
  const job = await db.job.update({ where: { id: jobId }, data: { resource, attemptCount: { increment: 1 } } });
  const token = `j${job.submissionId}p${job.position}a${job.attemptCount}`;
  const scripts = [{ name: 'job.sh', text: `# ${token}` }];
  await db.launch.create({ data: { token, loginId, resource, target: 'main', details: {}, scripts } });
  const id = attemptId(token, 1);
  const place = { id, token, slot: 1, jobId, number: job.attemptCount };
  await db.attempt.create({
    data: { ...place, ...times, phase, createdAt, held: false, outcome: outcome && json(outcome) },
  });
  await db.attemptFile.createMany({ data: files.map((file) => ({ attemptId: id, executable: false, ...file })) });
  return id;
}

export async function someEvent(db: Database, job: string, state: JobState, message: string): Promise<number> {
  const jobId = (await db.job.count({ where: { id: job } })) ? job : null;
  const data = { submissionId: submissionOf(job), jobId, state, message, at: new Date() };
  return (await db.event.create({ data })).id;
}
