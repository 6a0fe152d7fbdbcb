import { expect, test } from 'vitest';
import type { z } from 'zod';
import { makeAd } from '../classad';
import { ownerPolicy } from '../model/owner-policy';
import { Policy } from './policy';

const jobOf = (name: string, more = {}) => makeAd({ OwnerId: name, User: `${name}@example.org`, ...more });
const MONDAY_NOON = { ClockDay: 1, ClockMin: 720, KeyboardIdle: 3600, LoadAvg: 0 };

function under(file: z.input<typeof ownerPolicy>, now = {}, { servesOthers = true, isIsolated = true } = {}) {
  const policy = new Policy(ownerPolicy.parse(file), { name: 'desk', ownerId: 'owner', servesOthers }, isIsolated);
  const machine = policy.describe({ ...MONDAY_NOON, ...now });
  return {
    closed: policy.closed(machine),
    takes: (more = {}) => ['owner', 'ada', 'bob'].filter((name) => !policy.refusal(machine, jobOf(name, more))),
    rule: (suspendedFor?: number) => policy.rule(machine, jobOf('ada'), 100, suspendedFor),
  };
}

test('who may run', () => {
  expect(under({}, {}, { servesOthers: false }).takes()).toEqual(['owner']);
  expect(under({}).takes()).toEqual(['owner', 'ada', 'bob']);
  expect(under({ trusted: 'Ada@example.org' }).takes()).toEqual(['owner', 'ada']);
  expect(under({ trusted: 'everyone', untrusted: 'ada@example.org' }).takes()).toEqual(['owner', 'bob']);
  expect(under({ trusted: 'everyone' }, {}, { isIsolated: false }).takes()).toEqual(['owner']);
});

test.for([
  [1, 720, false],
  [1, 419, true],
  [1, 420, false],
  [5, 1140, true],
  [6, 720, true],
  [0, 720, true],
] as const)('nights and weekends on day %i at minute %i', ([ClockDay, ClockMin, isOpen]) => {
  const { closed, rule } = under({ preset: 'nights-and-weekends' }, { ClockDay, ClockMin });
  expect([!closed, rule()]).toEqual([isOpen, isOpen ? 'run' : 'evict']);
});

test('when idle: a job starts after 15 minutes, is suspended, resumes after 5, or is evicted after 10', () => {
  const after = (KeyboardIdle: number) => under({ preset: 'when-idle' }, { KeyboardIdle });
  expect([after(899).takes(), after(900).takes().length]).toEqual([[], 3]);
  expect([after(0).rule(), after(299).rule(299), after(300).rule(300), after(0).rule(600)]).toEqual([
    'suspend',
    'suspend',
    'run',
    'evict',
  ]);
  expect(under({ idle: '1m', onReturn: 'evict' }, { KeyboardIdle: 0 }).rule()).toBe('evict');
  expect(under({ idle: '1m', onReturn: 'continue' }, { KeyboardIdle: 0 }).rule()).toBe('run');
});

test("the owner's expressions see the machine and the job", () => {
  const start = 'LoadAvg < 1 && RequestCpus <= 2';
  expect([under({ start }).takes({ RequestCpus: 2 }).length, under({ start }).takes({ RequestCpus: 3 })]).toEqual([
    3,
    [],
  ]);
  expect(under({ start }, { LoadAvg: 2 }).closed).toBeDefined();
  expect(under({ evict: 'RunningFor > 50' })).toMatchObject({ closed: undefined });
  expect(under({ evict: 'RunningFor > 50' }).rule()).toBe('evict');
  const busy = { suspend: 'LoadAvg > 4', resume: 'LoadAvg < 1' };
  expect([under(busy, { LoadAvg: 2 }).rule(), under(busy, { LoadAvg: 2 }).rule(5)]).toEqual(['run', 'suspend']);
  expect(under(busy, { LoadAvg: 5 }).closed).toBeDefined();
});
