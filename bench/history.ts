// A year of a large group's work, written straight into a stopped server's SQLite file.
import Database from 'libsql';
import { validate } from '../server/model/fields';
import { SPEC_VERSION } from '../server/model/job';
import { jobFile } from '../server/model/job-file';

const YEAR = 365 * 86_400_000;

/** Of every thousand jobs a hundred are single, and the others in four arrays of 100 and one of 500. */
const SUBMISSIONS_PER_THOUSAND = 105;

/** Leaves room for the submissions that the server has already. */
const FIRST = 1001;

/** The id of the first single job, and of the largest array, in a thousand. */
export const idsIn = (thousand: number): { single: string; array: string } => ({
  single: String(FIRST + thousand * SUBMISSIONS_PER_THOUSAND),
  array: String(FIRST + (thousand + 1) * SUBMISSIONS_PER_THOUSAND - 1),
});

export function fillHistory(file: string, finished: number, queued: number): void {
  const db = new Database(file);
  const now = Date.now();
  const apart = Math.floor((YEAR - 3 * 3_600_000) / finished);
  const spec = JSON.stringify(validate(jobFile, { command: ['true'], time: '1h' }));
  // Indexes are made much faster at the end than kept up row by row.
  const indexes = db.prepare(`SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql NOT NULL`).all() as {
    name: string;
    sql: string;
  }[];
  db.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -1000000; BEGIN;
    ${indexes.map(({ name }) => `DROP INDEX "${name}";`).join('')}
    CREATE TEMP TABLE owners (number INTEGER PRIMARY KEY, id);
    INSERT INTO owners (id) SELECT id FROM "User";
    CREATE TEMP TABLE n AS
      WITH RECURSIVE counted(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counted WHERE i < ${finished + queued - 1}),
        cut AS (SELECT i, i % 1000 AS r FROM counted),
        placed AS (SELECT i, i < ${finished} AS done, iif(r < 100, 1, iif(r < 500, 100, 500)) AS size,
          ${FIRST} + i / 1000 * ${SUBMISSIONS_PER_THOUSAND} + iif(r < 100, r, 99 + min(r / 100, 5)) AS s FROM cut)
      SELECT i, done, size, s, i % size AS p, iif(size = 1, '' || s, s || '.' || (i % size)) AS job,
        (SELECT id FROM owners WHERE number = 1 + s % (SELECT max(number) FROM owners)) AS owner,
        'cluster-' || (s % 4) AS resource, iif(i % 17, 'success', 'exit') AS cause,
        iif(done, iif(i % 17, 'succeeded', 'failed'), 'queued') AS state,
        ${now - YEAR} + min(i, ${finished}) * ${apart} AS sent, i * 7919 % 600000 AS waited, 60000 + i * 104729 % 3600000 AS ran
      FROM placed;
    INSERT INTO "Submission" (id, "ownerId", name, "specVersion", spec, inputs, "jobCount", "createdAt")
      SELECT s, owner, 'study-' || s, ${SPEC_VERSION}, '${spec}', '[]', size, sent FROM n WHERE p = 0;
    INSERT INTO "Launch" (token, "loginId", resource, target, details, scripts, project, "timeSeconds", "memoryBytes")
      SELECT 't' || s, 1, resource, 'main', '{}', '[]', 'project-' || (s % 3), 7200, 2000000000 FROM n WHERE p = 0 AND done;
    INSERT INTO "Job" (id, "submissionId", position, "arrayIndex", "ownerId", state, cause, resource, "attemptCount", "startedAt", "endedAt")
      SELECT job, s, p, iif(size > 1, p, NULL), owner, state, iif(done, cause, NULL), iif(done, resource, NULL), done,
        iif(done, sent + waited, NULL), iif(done, sent + waited + ran, NULL) FROM n;
    INSERT INTO "Attempt" (id, token, slot, "jobId", number, phase, node, held, outcome, "createdAt", "startedAt", "endedAt")
      SELECT 't' || s || '.' || p, 't' || s, p, job, 1, 'ended', 'node' || (i % 50), 0,
        '{"cause":"' || cause || '","message":"It ended.","usage":{"wallSeconds":' || (ran / 1000) || ',"maxMemoryBytes":900000000}}',
        sent, sent + waited, sent + waited + ran FROM n WHERE done;
    INSERT INTO "Event" ("submissionId", "jobId", at, state, message)
      SELECT s, job, sent + waited + ran, state, 'It ended.' FROM n WHERE done;
    INSERT INTO "Sample" (resource, at, cpus, "busyCpus", "waitingJobs")
      SELECT iif(i % 2, 'local', ''), sent, 64, i % 64, i % 500 FROM n WHERE done;
    INSERT INTO "ShareSample" (at, shares) SELECT sent, '[]' FROM n WHERE done AND i % 10 = 0;
    ${indexes.map(({ sql }) => sql).join(';')};
    COMMIT; PRAGMA journal_mode = WAL`);
  db.close();
}
