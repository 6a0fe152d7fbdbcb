import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { converse, fileOf, launchOf, replay, shell, specOf, stage, tasksOf } from '../../e2e/support/conversation';
import { arrayIndices, parseArray } from '../model/array';
import { launchDirectory } from '../model/launch';
import { pbs } from './pbs';
import { clock, joinRanges, renumbered, secondsOf } from './qsub';
import { sge } from './sge';
import { torque } from './torque';

test('a time is read back as it was written', () => {
  fc.assert(fc.property(fc.nat(40_000_000), (seconds) => secondsOf(clock(seconds)) === seconds));
});

test('ranges name exactly the jobs that they were made from', () => {
  const ids = fc.uniqueArray(
    fc.tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 12 })).map((id) => id.join('.')),
  );
  fc.assert(
    fc.property(ids, (given) => {
      const named = joinRanges(given, /^(\d+\.)(\d+)$/).flatMap((range) => {
        const [job, first, last = first] = range.split(/[.-]/).map(Number);
        return Array.from({ length: last! - first! + 1 }, (_, at) => `${job}.${first! + at}`);
      });
      expect(named.sort()).toEqual([...given].sort());
    }),
  );
  expect(joinRanges(['7.1', '7.2', '7.3', '8'], /^(\d+\.)(\d+)$/)).toEqual(['7.1-3', '8']);
});

test.each(['0-4:2', '0-0', '9,1-3,20-30:5'])('a renumbered array %s gives the same indices', (text) => {
  const array = parseArray(text);
  const { range, index } = renumbered(array, '$n');
  const { stdout } = shell()(`for n in $(seq ${range.replace('-', ' ')}); do echo ${index}; done`);
  expect(stdout.trim().split('\n').map(Number)).toEqual(arrayIndices(array));
});

describe.each(Object.entries({ pbs, torque, sge }))('%s', (kind, translator) => {
  const launch = launchOf('/', { script: 'true' }, { partition: 'short' });
  const tasks = tasksOf(launch).map((task) => ({ ...task, nativeId: '7' }));

  test.each([
    ['nothing', { stdout: '' }],
    ['a greeting', { stdout: 'Welcome to the cluster\n' }],
    ['a silent failure', { status: 1 }],
    ['a missing program', { status: 127, stderr: 'sh: 1: qsub: not found' }],
  ])('takes %s for no answer', (_, reply) => {
    const always = () => ({ status: 0, stdout: '', stderr: '', ...reply });
    expect(() => converse(translator.status(tasks, {}), always)).toThrow();
    expect(() => converse(translator.submit(launch), always)).toThrow();
    expect(() => converse(translator.survey({}), always)).toThrow();
  });

  test('reports a command that it could not give', () => {
    const refused = { status: 159, stderr: 'qdel: Unauthorized Request 7' };
    expect(() => replay(translator.cancel(tasks, {}), refused)).toThrow('Unauthorized');
  });

  test('refuses a type of GPU by name', () => {
    expect(() => translator.translate(specOf({ script: 'true', gpus: 'a100:1' }), {})).toThrow(/gpus: .*type of GPU/);
  });

  test("keeps a script's directives, queue and account only on its own kind", () => {
    const from = (origin: string) =>
      specOf({ script: 'true', partition: 'big', account: 'p12', origin: { kind: origin, directives: ['-l arch=x'] } });
    expect(translator.translate(from(kind), {})).toMatch(/-l arch=x\n.* -q big\n.* -A p12\n/);
    expect(translator.translate(from('slurm'), {})).not.toMatch(/arch=x|big|p12/);
  });

  test('turns reruns off, and keeps the name out of a launch', () => {
    const [submitted] = Object.values(
      translator.files({ ...launch, spec: specOf({ script: 'true', name: 'secret' }) }),
    );
    expect(submitted).toMatch(/^#\S+ -r n$/m);
    expect(submitted).toContain(` -N gb-${launch.token}\n`);
    expect(submitted).not.toContain('secret');
  });

  test('writes any name as one harmless word', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary', minLength: 1 }), (name) => {
        const text = translator.translate({ ...specOf({ script: 'true' }), name }, {});
        expect(text.split('\n')[1]).toMatch(kind === 'sge' ? /^#\$ -N [A-Za-z_][\w.+-]*$/ : /^#PBS -N \w[\w.+-]*$/);
      }),
    );
  });
});

test.each([
  ['PBS', pbs, 'PBS_O_PATH'],
  ['Torque', torque, 'PBS_O_PATH'],
  ['Grid Engine', sge, 'SGE_O_PATH'],
])('a job on %s has the PATH on which its programs were looked for', (_, translator, variable) => {
  const launch = launchOf(mkdtempSync(`${tmpdir()}/qsub-`), { script: 'echo $PATH' });
  onTestFinished(() => rmSync(launch.workdir, { recursive: true }));
  const [task] = stage(translator, launch);
  spawnSync('sh', [`${launchDirectory(launch)}/job.sh`], {
    env: { PATH: '/usr/bin:/bin', [variable]: '/opt/tool/bin' },
  });
  expect(fileOf(task, 'stdout')).toBe('/opt/tool/bin:/usr/bin:/bin\n');
});
