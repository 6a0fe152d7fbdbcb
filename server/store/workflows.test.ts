import { expect, onTestFinished, test } from 'vitest';
import { validate } from '../model/fields';
import { workflowFile } from '../model/workflow-file';
import { correctWorkflow } from './corrections';
import { someUser } from './fixtures';
import { jobRows } from './job-rows';
import { ownersOf } from './jobs';
import { loadSubmissions } from './live';
import { earlierRuns } from './run-times';
import { addSubmission } from './submissions';
import { testDatabase } from './testing';
import { planHistory } from './workflow-progress';
import { fingerprintOf } from './workflows';

test('a stored workflow gives back its outputs, run times and plans, and takes a correction once it has ended', async () => {
  const { db, close } = await testDatabase();
  onTestFinished(close);
  const ownerId = (await someUser(db, 'ada')).id;
  const { spec, settings, ...read } = validate(workflowFile, {
    tasks: { a: { script: 'x', outputs: 'o' }, b: { script: 'y', after: 'a', array: '1-2' } },
  });
  const tasks = read.tasks.map((task) => ({ ...task, inputs: [] }));
  await addSubmission(db, { ownerId, spec, inputs: [], workflow: { settings, tasks } });
  await db.job.update({ where: { id: '1.a' }, data: { state: 'succeeded', attemptCount: 1 } });
  await db.launch.create({
    data: { token: 't', loginId: 1, resource: 'r', target: 'r', details: {}, scripts: [], cpus: 1, gpus: 0 },
  });
  const attempt = { id: 't.1', token: 't', slot: 1, jobId: '1.a', number: 1, phase: 'ended', held: false };
  await db.attempt.create({ data: { ...attempt, createdAt: new Date(), outcome: { usage: { wallSeconds: 2.5 } } } });
  const file = { path: 'o', hash: 'h', size: 7, executable: true };
  await db.attemptFile.create({ data: { ...file, attemptId: 't.1', role: 'output' } });
  await db.plan.create({ data: { submissionId: 1, body: { at: 1e12, reason: 'New.', tasks: [] } } });

  const [job] = await loadSubmissions(db, [1]);
  expect(job!.submission.workflow!.tasks.get('a')).toMatchObject({ unfinished: 0, supplies: [{ job: '1.a', file }] });
  const fingerprint = fingerprintOf(tasks[0]!.spec);
  expect([...(await earlierRuns(db, ownerId, [fingerprint])).values()]).toEqual([{ seconds: 2.5, bytes: 7 }]);
  expect((await earlierRuns(db, 'another', [fingerprint])).size).toBe(0);
  expect(await planHistory(db, 1)).toEqual([{ at: 1e12, reason: 'New.' }]);
  expect(await jobRows(db, ['1', '1.b'])).toMatchObject([{ isWorkflow: true, jobCount: 3 }, { jobCount: 2 }]);
  expect([...(await ownersOf(db, ['1.b', '1.c'])).keys()]).not.toContain('1.c');

  const correct = () => correctWorkflow(db, 1, { spec, settings, tasks, outdated: new Set(), by: 'ada' });
  expect(await correct()).toBeUndefined();
  await db.job.updateMany({ where: { taskId: '1.b' }, data: { state: 'failed' } });
  expect([await correct(), await correct()]).toEqual([2, undefined]);
});
