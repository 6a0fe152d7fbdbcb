// Makes notices inside the engine's commit, so that each exists exactly when its cause does.
import { alarmNotice, loginNotice, type NoticeText, needsPerson, workNotice } from '../model/notices';
import { type JobState, type LoginState, overallState } from '../model/states';
import type { Alarm } from '../model/telescope-views';
import type { StateCounts } from '../model/views';
import { among } from './columns';
import type { Transaction } from './database';
import { inParts, type Row, write } from './rows';

export interface LoginNews {
  state: LoginState;
  message?: string;
  alarm?: Alarm | null;
}

interface Recipient {
  userId: string;
  mailed: string;
}

function noticeRow({ userId, mailed }: Recipient, notice: NoticeText, trouble?: string): Row {
  const at = new Date(Date.now());
  return { userId, at, ...notice, trouble, mailAt: mailed.split(',').includes(notice.kind) ? at : undefined };
}

/** The jobs of one submission that are in one state, and the first of them. */
interface Tally extends Recipient {
  id: number;
  name: string;
  isWorkflow: boolean | number;
  state: JobState;
  jobs: number | bigint;
  job: string;
  reason: string | null;
}

/** Tells the owners of those of the submissions that have no live job left. */
export async function announceEnds(transaction: Transaction, submissions: number[]): Promise<void> {
  const tallies = await inParts(
    submissions,
    (ids) => transaction.$queryRaw<Tally[]>`
      SELECT s.id, s.name, j."taskId" IS NOT NULL AS "isWorkflow", u.id AS "userId", u.mailed,
        t.state, t.jobs, j.id AS job, j.reason
      FROM (SELECT "submissionId", state || '' AS state, count(*) AS jobs, min(position) AS position FROM "Job"
        WHERE ${among('"submissionId"', ids)} GROUP BY 1, 2) t
      JOIN "Job" j ON j."submissionId" = t."submissionId" AND j.position = t.position
      JOIN "Submission" s ON s.id = t."submissionId" JOIN "User" u ON u.id = s."ownerId" ORDER BY s.id`,
  );
  const counts = new Map<number, StateCounts>();
  for (const { id, state, jobs } of tallies) counts.set(id, { ...counts.get(id), [state]: Number(jobs) });
  const rows = tallies.flatMap(({ id, name, isWorkflow, state, job, reason, ...owner }) => {
    const all = counts.get(id) ?? {};
    const work = { id, name, isWorkflow: Boolean(Number(isWorkflow)), counts: all, first: { id: job, reason } };
    const notice = state === overallState(all) && workNotice(work);
    return notice ? [noticeRow(owner, notice)] : [];
  });
  await write(transaction, 'Notice', rows);
}

/** An alarm that turns into one that must be cleared is news again. */
function troubleOf(login: number, { state, alarm }: LoginNews): string | undefined {
  if (alarm) return `${login} ${alarm.needsClearing ? 'fault' : 'alarm'}`;
  return needsPerson(state) ? `${login} login` : undefined;
}

/** Tells of each trouble once. It is over only when its login is ready without it, so a restart repeats nothing. */
export async function announceTroubles(transaction: Transaction, logins: Map<number, LoginNews>): Promise<void> {
  if (!logins.size) return;
  const open = await transaction.$queryRaw<{ trouble: string }[]>`
    SELECT DISTINCT trouble FROM "Notice" WHERE trouble > ''`;
  const told = new Set(open.map(({ trouble }) => trouble));
  for (const trouble of told) {
    const id = Number.parseInt(trouble, 10);
    const news = logins.get(id);
    if (news?.state !== 'ready' || troubleOf(id, news) === trouble) continue;
    await transaction.$executeRaw`UPDATE "Notice" SET trouble = NULL WHERE trouble = ${trouble}`;
  }
  for (const [id, news] of logins) {
    const trouble = troubleOf(id, news);
    if (trouble && !told.has(trouble)) await announceTrouble(transaction, id, news, trouble);
  }
}

/** To the login's owner, and to those who can set it right. */
async function announceTrouble(transaction: Transaction, id: number, news: LoginNews, trouble: string): Promise<void> {
  const { state, message, alarm } = news;
  const roles = alarm ? ['admin', 'operator'] : state === 'hostKey' ? ['admin'] : [];
  const recipients = await transaction.$queryRaw<(Recipient & { resource: string })[]>`
    SELECT u.id AS "userId", u.mailed, r.name AS resource
    FROM "Login" l JOIN "Resource" r ON r.id = l."resourceId"
    JOIN "User" u ON u.id = l."ownerId" OR ${among('u.role', roles)}
    WHERE l.id = ${id} AND NOT u.disabled`;
  const rows = recipients.map(({ resource, ...user }) =>
    noticeRow(user, alarm ? alarmNotice(resource, alarm.message) : loginNotice(resource, state, message), trouble),
  );
  await write(transaction, 'Notice', rows);
}
