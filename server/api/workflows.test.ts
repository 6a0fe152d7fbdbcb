import { expect, onTestFinished, test } from 'vitest';
import { setJob } from '../store/fixtures';
import { testApi } from './testing';

test('a correction repeats an observation whose target has changed, but not one with another window', async () => {
  const { db, admin, close } = await testApi();
  onTestFinished(close);
  const workflowOf = (target: string, end: string) => ({
    tasks: { look: { observe: { target, exposures: { time: '1s' }, windows: { start: '2027-01-01', end } } } },
  });
  const { id } = await admin.api.workflows.submit.mutate({ workflow: workflowOf('05 35 17 -05 23 28', '2027-01-02') });
  await setJob(db, `${id}.look`, { state: 'succeeded' });
  const repeated = async (target: string) =>
    (await admin.api.workflows.correct.mutate({ id, workflow: workflowOf(target, '2027-02-01') })).count;
  expect(await repeated('05 35 17 -05 23 28')).toBe(0);
  expect(await repeated('03 47 24 +24 07 00')).toBe(1);
});
