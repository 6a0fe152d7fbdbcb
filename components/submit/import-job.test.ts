import { expect, test } from 'vitest';
import { describesJob, missingInputs } from './import-job';

test.each([
  ['#!/bin/sh\n#SBATCH -t 5\nls', true],
  ['#$ -l h_rt=60\r\nls', true],
  ['executable = fit\nqueue', true],
  ['name: fit\nscript: ls', true],
  ['{"command": ["ls"]}', true],
  ['', false],
  ['echo "a: b"', false],
  ['#!/bin/sh\ncat <<END\nscript: ls\nEND', false],
])('%j describes a job: %s', (text, expected) => {
  expect(describesJob(text)).toBe(expected);
});

test('an input is missing until a file arrives at its path', () => {
  const named = ['./fit.py', 'data/', 'data/b.csv', 'dat', 'data/*.csv', 'maps/*', '../lib/util.py', '/opt/tool'];
  expect(missingInputs(named, ['fit.py', 'data/a.csv', 'util.py'])).toEqual([
    'data/b.csv',
    'dat',
    'maps/*',
    '/opt/tool',
  ]);
});
