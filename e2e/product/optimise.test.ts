import { expect, test } from 'vitest';
import { cli, scratch } from '../support/server';

const snapshot = `
machines:
  - {name: orion, cpus: 4, running: [{cpus: 4, left: 10m}]}
jobs:
  - {id: a, cpus: 2, time: 30m, acceptableWait: 30m}
  - {id: b, cpus: 3, time: 40m, acceptableWait: 15m, waited: 5m}
  - {id: c, cpus: 4, time: 30m, acceptableWait: 10m, waited: 0s}
  - {id: d, cpus: 3, time: 30m, acceptableWait: 20m}
`;
const optimise = (input: string, ...args: string[]) => cli(['optimise', '-', ...args], { cwd: scratch({}), input });

test('the built product solves a snapshot with HiGHS and prints the gap, or names what is wrong in it', async () => {
  const [solved, late, cut, wide] = await Promise.all([
    optimise(snapshot, '--json'),
    optimise(snapshot, '--objective', 'late'),
    optimise(snapshot, '--window', '1', '--json'),
    optimise(snapshot.replace('cpus: 2', 'cpus: 5')),
  ]);
  expect(JSON.parse(solved.stdout)).toMatchObject({ source: 'solver', cost: 9000, heuristicCost: 10_200, gap: 0 });
  expect(late.stdout).toMatch(/Late +3 jobs.*Gap +0% \(optimal\)/s);
  expect(JSON.parse(cut.stdout)).toMatchObject({ source: 'heuristic', cost: 10_200, gap: 1 });
  expect(wide.stderr).toMatch(/5.*no machine that it may use has 5 cpus/);
});
