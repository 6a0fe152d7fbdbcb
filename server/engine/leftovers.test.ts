// What becomes of the files of real jobs on this machine.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openSite } from '../sites/open';
import { Rig } from './testing';

const directory = mkdtempSync('/tmp/leftovers-test-');
const workdir = `${directory}/work`;
let rig: Rig;

beforeAll(async () => {
  chmodSync(directory, 0o777);
  rig = await Rig.open([{ name: 'here', kind: 'local', workdir }], openSite);
});

afterAll(async () => {
  await rig.close();
  rmSync(directory, { recursive: true });
});

/** Resolves once the job's directory has been tidied, unless it is to stay. */
async function run(file, stays = false) {
  const id = await rig.submit({ command: undefined, ...file });
  const read = () => rig.store.db.job.findUnique({ where: { id }, include: { attempts: true } });
  await expect.poll(async () => (await read()).endedAt).not.toBeNull();
  const job = await read();
  const slot = `${workdir}/runs/${job.attempts[0].token}/1`;
  await expect.poll(() => rig.store.db.spent.count()).toBe(0);
  expect(existsSync(`${slot}/discarded`)).toBe(!stays);
  return { ...job, work: `${slot}/work` };
}

test('files that are not outputs are kept for a week, and the job says where', async () => {
  const { state, reason, work } = await run({ script: 'touch out "for got"', outputs: 'out' });
  expect(state).toBe('succeeded');
  expect(reason).toContain(`It left "for got" beside its outputs, kept for 7 days in ${work} at here.`);
  expect(readdirSync(work)).toEqual(['for got']);

  execFileSync('find', [workdir, '-exec', 'touch', '-h', '-d', '8 days ago', '{}', '+']);
  await rig.engine.stop();
  await rig.start();
  await expect.poll(() => existsSync(work)).toBe(false);
});

test('a job that wrote only its outputs leaves nothing', async () => {
  const { reason, work } = await run({ script: 'touch out', outputs: 'out' });
  expect([reason, existsSync(work)]).toEqual(['Exited with status 0.', false]);
});

// PostgreSQL can compress a name that repeats itself.
const deep = Array.from({ length: 15 }, () => randomBytes(100).toString('hex')).join('/');

test.each([
  ['too long', `mkdir -p ${deep}; touch ${deep}/file`, 1],
  ['that of another', `touch %FF "$(printf '\\377')"`, 2],
])('an output whose name is %s fails the job and not the engine', async (_, script, kept) => {
  const { cause, reason, work } = await run({ script, outputs: '*' }, true);
  expect(cause).toBe('missingOutput');
  expect(reason).toContain(`${work} at here until you remove them`);
  expect(readdirSync(work)).toHaveLength(kept);
});
