import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readDocument } from './document';
import { InputError } from './errors';
import { jobFile } from './job-file';
import { LIMITS } from './limits';

const read = (text: string) => readDocument(jobFile, text, 'job.yaml').value;
const CLEAN = 'name: fit\nscript: |\n  echo a\n  echo b\nmemory: 8G\n';

test.each([
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['a byte order mark', `\uFEFF${CLEAN}`],
  ['document marks, comments and blank lines', `---\n# mine\n\n${CLEAN}\n\n...\n`],
  ['a key without a value', `${CLEAN}time:\n`],
  ['JSON with tabs', JSON.stringify({ name: 'fit', script: 'echo a\necho b\n', memory: '8G', time: null }, null, '\t')],
])('a file with %s reads like a clean one', (_, text) => {
  expect(read(text)).toEqual(read(CLEAN));
});

test('lines of shell are never joined by accident', () => {
  expect(() => read('name: a\nscript:\n  rm -r tmp\n  cp -r results kept')).toThrow(/job.yaml:2: .*"script: \|"/);
  expect(() => read('script: a\nsetup:\n  cd a\n  cd b')).toThrow('"setup: |"');
  for (const text of ['script:\n  echo a b\n', 'script: echo a\n  b', 'script: >-\n  echo a\n  b']) {
    expect(read(text).script).toBe('echo a b');
  }
});

test.each(
  Object.entries({
    mem: 'memory',
    mem_per_cpu: 'memoryPerCpu',
    memory_per_cpu: 'memoryPerCpu',
    environment: 'env',
    cores: 'cpus',
    request_cpus: 'cpus',
    depends_on: 'after',
    walltime: 'time',
    job_name: 'name',
    requirement: 'requirements',
  }),
)('the key %s is taken for %s', (key, meant) => {
  expect(() => read(`script: a\n${key}: 1`)).toThrow(`did you mean "${meant}"`);
});

test('scalars reach the job as they were typed', () => {
  const spec = read('command: [echo, 007, 1.10, no, true, ~, null, 1e3, 0x1f]\nenv:\n  EMPTY:\n  WHEN: 2024-01-02');
  expect(spec.command).toEqual(['echo', '007', '1.10', 'no', 'true', '~', 'null', '1e3', '0x1f']);
  expect(spec.env).toEqual({ EMPTY: '', WHEN: '2024-01-02' });
});

test.each([
  ['script: a\nmemory: lots', 'job.yaml:2: memory: "lots" is not a size'],
  ['script: a\n\nmemroy: 8G', 'job.yaml:3: memroy: unknown key; did you mean "memory"?'],
  ['script: a\noutputs:\n  - a\n  - ../b', 'job.yaml:4: outputs.1: "../b" leaves the job\'s directory'],
  ['script: a\nenv:\n  A: 1\n  B-C: 2', 'job.yaml:4: env.B-C: is not a variable name'],
  ['script: a\nscript: b', 'job.yaml:2: malformed YAML'],
  ['script: a\n\tcpus: 2', 'job.yaml:2: malformed YAML'],
  ['command: [a\ncpus: 2', 'job.yaml:2: malformed YAML'],
  ['script: a\n---\nscript: b', 'job.yaml:2: malformed YAML: a file holds one document'],
  ['script: a\noutputs: [*.csv]', 'job.yaml:2: malformed YAML: put *.csv in quotes'],
  ['script: a\nrequirements: !IsDesktop', 'job.yaml:2: malformed YAML: put text that starts with ! in quotes'],
  ['script: a\nrequirements: ! IsDesktop', 'job.yaml:2: malformed YAML: put text that starts with ! in quotes'],
  ['name:\u00a0a\nscript: b', 'job.yaml:1: malformed YAML: a no-break space'],
  ['```yaml\nscript: b\n```', 'job.yaml:1: malformed YAML: expected "key: value"'],
  ['script: echo a: b', 'put a value that holds ": " in quotes'],
  ['', 'job.yaml: is empty'],
  ['- a', 'job.yaml:1: expected a mapping'],
  ['s\0c\0', 'job.yaml: is not UTF-8'],
])('%j is refused with its place', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('every problem is named at once', () => {
  expect(() => read('script: a\ncpus: 0\ntime: 5\nfoo: 1')).toThrow(/:2: cpus.*\n.*:3: time.*\n.*:4: foo/);
});

test('input that is too large, too deep or that multiplies itself is refused', () => {
  const aliases = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`);
  expect(() => read(`script: ${'a'.repeat(LIMITS.documentBytes)}`)).toThrow('is larger than 1 MiB');
  expect(() => read(`command: ${'['.repeat(20_000)}${']'.repeat(20_000)}`)).toThrow(InputError);
  expect(() => read(['a0: &a0 x', ...aliases].join('\n'))).toThrow('malformed YAML');
  expect(() => read('env: &a {A: *a}\nscript: a')).toThrow(InputError);
});

test('any argument survives YAML and JSON', () => {
  const argument = fc.string({ unit: 'grapheme' }).filter((text) => !text.includes('\uFFFD'));
  fc.assert(
    fc.property(fc.array(argument), fc.constantFrom(stringify, JSON.stringify), (args, write) => {
      expect(read(write({ command: ['echo', ...args] })).command).toEqual(['echo', ...args]);
    }),
  );
});

test('any text gives a job or an InputError', () => {
  const pieces = [
    'script',
    'env',
    'hardware',
    'a',
    ': ',
    '\n',
    '  ',
    '- ',
    '[',
    ']',
    '{',
    '}',
    ',',
    '&a ',
    '*a',
    '!',
    '? ',
    '"',
    '|',
  ];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 }), (text) => {
      try {
        return read(text).cpus === 1;
      } catch (error) {
        return error instanceof InputError;
      }
    }),
    { numRuns: 2000 },
  );
});

test('nesting without end is refused, also when aliases make it', () => {
  expect(() => read(`name: a\n${'env: {A: '.repeat(50_000)}`)).toThrow(
    'job.yaml:2: malformed YAML: it is nested more than 100',
  );
  const chain = Array.from({ length: 300 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}]`);
  expect(() => read(['a0: &a0 x', ...chain].join('\n'))).toThrow('nested more than 100');
});
