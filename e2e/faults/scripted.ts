// Importing this gives each test an engine of its own, with a site that misbehaves on demand.
import { afterEach, beforeEach, expect, vi } from 'vitest';
import { someLogin } from '../../server/broker/testing';
import { Rig } from '../../server/engine/testing';
import { attemptId } from '../../server/model/ids';

function fakeSite() {
  /** By task id. */
  const jobs = new Map();
  const claimed = new Set();
  const byId = (tasks, read) => new Map(tasks.map(({ id }) => [id, read(jobs.get(id))]));
  const take = (launch) => {
    const ids = launch.jobs.map((_, at) => attemptId(launch.token, at + 1));
    for (const id of ids) jobs.set(id, { launch, status: { state: 'pending' }, marks: {} });
    return { result: 'accepted', nativeIds: ids, held: false };
  };
  const calls = {
    survey: async () => someLogin(0, 'a').survey,
    stage: async () => {},
    submit: async (launch) => take(launch),
    find: async (launch) => {
      const nativeIds = [...jobs.keys()].filter((id) => id.startsWith(launch.token));
      return nativeIds.length ? { result: 'accepted', nativeIds, held: false } : undefined;
    },
    status: async (tasks) => byId(tasks, (job) => job.status),
    marks: async (tasks) => byId(tasks, (job) => job?.marks ?? {}),
    withdraw: async (tasks) => tasks.filter(({ id }) => !jobs.get(id)?.marks.started && claimed.add(id)),
    cancel: async (tasks) =>
      void byId(tasks, (job) => Object.assign(job, { status: { state: 'ended', verdict: 'cancelled' } })),
    hold: async () => {},
    release: async () => {},
    instruct: async () => {},
    fetchCheckpoint: async () => undefined,
    collect: async (tasks) => byId(tasks, () => ({ logs: {}, outputs: [], unmatched: [] })),
    discard: async () => {},
    connect: async () => {},
    leave: () => {},
    close: async () => {},
  };
  return {
    ...Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, vi.fn(call)])),
    jobs,
    claimed,
    take,
  };
}

export let site: ReturnType<typeof fakeSite>;
export let rig: Rig;
let skipped: number;

beforeEach(async () => {
  // The clock can be put forward, and timers fire early enough to notice.
  const [now, later] = [Date.now, setTimeout];
  skipped = 0;
  vi.spyOn(Date, 'now').mockImplementation(() => now() + skipped);
  vi.stubGlobal('setTimeout', (run, delay, ...rest) =>
    later(run, delay <= 5000 ? Math.min(delay, 10) : delay, ...rest),
  );
  site = fakeSite();
  rig = await Rig.open([{ name: 'a', kind: 'slurm' }], () => site);
});

afterEach(async () => {
  await rig.close();
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

export function skip(milliseconds: number): void {
  skipped += milliseconds;
}

export const row = (id) =>
  rig.store.db.job.findUnique({ where: { id }, include: { attempts: { orderBy: { number: 'asc' } } } });
export const until = (read) =>
  expect.poll(
    () => {
      skip(1000);
      return read();
    },
    { interval: 10 },
  );
export const becomes = (id, expected) => until(() => row(id)).toMatchObject(expected);
export const afterQueries = async (count) => {
  const before = site.status.mock.calls.length;
  await until(() => site.status.mock.calls.length).toBeGreaterThan(before + count);
};
export const latest = () => [...site.jobs.values()].at(-1);
export const started = { at: 0, node: 'n0' };
export const exit = (code, verdict = 'finished') =>
  Object.assign(latest(), { marks: { started, exit: { at: 0, code } }, status: { state: 'ended', verdict } });

export async function pending(file = {}) {
  const id = await rig.submit(file);
  await becomes(id, { state: 'pending' });
  return id;
}

export async function running(file = {}) {
  const id = await pending(file);
  Object.assign(latest(), { marks: { started }, status: { state: 'running' } });
  await becomes(id, { state: 'running' });
  return id;
}
