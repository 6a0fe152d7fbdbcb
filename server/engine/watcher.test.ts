// Listings that are old or incomplete.
import { expect, test } from 'vitest';
import { afterQueries, becomes, latest, pending, rig, running, site, started, until } from '../../e2e/faults/scripted';
import { CLAIM_TAKEN } from '../model/native';

/** The next queries get these answers, each after its own side effect. */
function listing(...answers: (() => object)[]) {
  for (const answer of answers) site.status.mockImplementationOnce(async ([{ id }]) => new Map([[id, answer()]]));
}
const [WAITING, GONE] = [{ state: 'pending' }, { state: 'gone' }];
const LINGERING = { state: 'ended', verdict: 'memory', lingers: true };
const marks = { started, exit: { at: 0, code: 0 } };

test('a listing that is older than the start mark does not show a requeue', async () => {
  const id = await pending();
  const startMeanwhile = () => {
    Object.assign(latest(), { marks: { started }, status: { state: 'running' } });
    return WAITING;
  };
  listing(
    () => ({ state: 'running' }),
    () => WAITING,
    startMeanwhile,
    () => WAITING,
  );
  await afterQueries(5);
  expect(site.cancel).not.toHaveBeenCalled();
  latest().status = WAITING;
  await becomes(id, { attempts: [{ outcome: { cause: 'preempted' } }, { phase: 'pending' }] });
});

test('one listing that misses an ended job hides neither its verdict, nor that it is still queued', async () => {
  const id = await running();
  site.cancel.mockImplementationOnce(async () => listing(() => GONE));
  listing(() => {
    Object.assign(latest(), { marks, status: LINGERING });
    return GONE;
  });
  await becomes(id, { state: 'failed', cause: 'memory' });
  expect(latest().status).toEqual({ state: 'ended', verdict: 'cancelled' });
});

test('our own hold that arrives after its release is not held against the site', async () => {
  const id = await pending();
  await rig.command({ kind: 'hold', jobs: [id], by: 'ada' });
  await until(() => site.hold.mock.calls.length).toBe(1);
  await rig.command({ kind: 'release', jobs: [id], by: 'ada' });
  await becomes(id, { attempts: [{ held: false }] });
  await rig.engine.stop();
  latest().status = { state: 'held' };
  await rig.start();
  await becomes(id, { attempts: [{ outcome: { cause: 'withdrawn' } }, { phase: 'pending' }] });
});

test('a job that was listed as running, but met our own withdrawal, has not run', async () => {
  const id = await pending({ rerun: false });
  latest().status = { state: 'running' };
  await becomes(id, { state: 'running' });
  latest().status = { state: 'ended', verdict: 'finished', exitCode: CLAIM_TAKEN };
  await becomes(id, { attempts: [{ outcome: { cause: 'withdrawn' } }, { phase: 'pending' }] });
});
