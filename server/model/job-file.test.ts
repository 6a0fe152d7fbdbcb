import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validate } from './fields';
import { inputFiles, jobFile, toJobFile } from './job-file';
import { GiB } from './units';

const read = (fields: object) => validate(jobFile, { script: 'true', ...fields });

test('only a script is needed', () => {
  expect(read({})).toMatchObject({ cpus: 1, mpi: false, retries: 0, rerun: true, env: {}, inputs: [], after: [] });
});

test.each([
  [
    { memory: '8G', time: '2h', disk: '1G' },
    { memoryBytes: 8 * GiB, timeSeconds: 7200, diskBytes: GiB },
  ],
  [{ gpus: 'a100:2' }, { gpus: { type: 'a100', count: 2 } }],
  [{ gpus: 0 }, { gpus: undefined }],
  [
    { nodes: '3', mpi: 'Yes' },
    { nodes: 3, cpus: 3, mpi: true },
  ],
  [{ after: [41, '41', '42.7'] }, { after: ['41', '42.7'] }],
  [{ outputs: './results//a/' }, { outputs: ['results/a'] }],
  [{ hardware: { FPGA: 2 } }, { hardware: { fpga: 2 } }],
  [{ hardware: ['fpga', 'tape:2'] }, { hardware: { fpga: 1, tape: 2 } }],
  [{ setup: ['a\r\nb', 'c'] }, { setup: 'a\nb\nc' }],
  [{ memory: '1G', escalate: { memory: '2x' } }, { escalate: { memory: 2 } }],
])('%j', (fields, expected) => {
  expect(read(fields)).toMatchObject(expected);
});

test.each([
  [{ script: undefined }, 'command: give a command or a script'],
  [{ command: ['a'] }, 'script: give a command or a script, not both'],
  [{ script: undefined, command: 'ls -l' }, 'command: expected a list'],
  [{ script: undefined, command: [] }, 'command: names no program'],
  [{ env: { A: 'é'.repeat(65_001) } }, 'env.A: is longer than 130000 bytes'],
  [{ script: undefined, command: ['echo', '中'.repeat(50_000)] }, 'command.1: is longer than 130000 bytes'],
  [{ cpus: 1.5 }, 'cpus: "1.5" is not a whole number'],
  [{ memory: '0G' }, 'memory: must be above zero'],
  [{ memory: '1G', memoryPerCpu: '1G' }, 'memoryPerCpu: give memory or memoryPerCpu'],
  [{ cpus: 2, nodes: 3 }, 'nodes: 3 nodes need at least 3 cpus'],
  [{ cpus: 3, ranks: 2 }, 'ranks: 3 cpus cannot be shared equally'],
  [{ gpus: -1 }, 'gpus: "-1" is not a count'],
  [{ gpus: 0.5 }, 'gpus: "0.5" is not a count'],
  [{ gpus: 10_000_000 }, 'gpus: "10000000" is not a count'],
  [{ hardware: ['fpga:1', 'FPGA:2'] }, 'hardware: names the same thing twice'],
  [{ outputs: ['/etc/passwd'] }, 'outputs.0: "/etc/passwd" leaves the job\'s directory'],
  [{ outputs: ['a/../../b'] }, 'leaves the job'],
  [{ env: { A: 'a\0' } }, 'env.A: holds a character that is not text'],
  [{ partition: '-x' }, 'partition: "-x" is not a name'],
  [{ requirements: 'Memory >' }, 'requirements:'],
  [{ workdir: 'scratch' }, 'workdir: "scratch" must start with /'],
  [{ workdir: '/a', inputs: ['b'] }, 'inputs: cannot go with workdir'],
  [{ escalate: { time: 2 } }, 'escalate: needs a time to grow'],
  [{ origin: { kind: 'slurm', directives: ['a\nb'] } }, 'origin.directives.0: must be a single line'],
])('%j is refused', (fields, message) => {
  expect(() => read(fields)).toThrow(message);
});

test('toJobFile gives a file that reads as the same job', () => {
  const word = fc.stringMatching(/^[a-z]\w{0,8}$/);
  const amount = (units: string) =>
    fc.tuple(fc.integer({ min: 1, max: 300 }), fc.constantFrom(...units)).map((parts) => parts.join(''));
  const file = fc.record(
    {
      name: fc.string({ minLength: 1 }),
      command: fc.array(fc.string({ minLength: 1 }), { minLength: 1 }),
      env: fc.dictionary(word, fc.string(), { noNullPrototype: true }),
      nodes: fc.integer({ min: 1, max: 4 }),
      cpus: fc.integer({ min: 4, max: 64 }),
      mpi: fc.boolean(),
      memory: amount('BKMG'),
      disk: amount('MGT'),
      time: amount('smhd'),
      gpus: fc.oneof(fc.nat(8), word),
      hardware: fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.integer({ min: 1, max: 9 })),
      outputs: fc.array(word),
      array: fc.constantFrom('1-9', '3-3', '0-90:10%2', '1,4,7-9'),
      retries: fc.nat(3),
      rerun: fc.boolean(),
      escalate: fc.constant({ time: 2 }),
      setup: fc.array(word, { minLength: 1 }),
    },
    { requiredKeys: ['command', 'time'] },
  );
  fc.assert(
    fc.property(file, (written) => {
      const spec = validate(jobFile, written);
      expect(validate(jobFile, toJobFile(spec))).toEqual(spec);
    }),
  );
});

test('two inputs may not claim one path, as a file or as its folder', () => {
  const files = (...paths: string[]) =>
    validate(
      inputFiles,
      paths.map((path) => ({ path, hash: 'a'.repeat(64), size: 1 })),
    );
  expect(files('a', 'a.b', 'ab/c')).toHaveLength(3);
  expect(() => files('a', './a')).toThrow('two inputs claim the path "a"');
  expect(() => files('a/b', 'a.b', 'a')).toThrow('two inputs claim the path "a"');
  expect(() => files('../a')).toThrow('leaves');
});
