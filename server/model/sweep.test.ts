import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validate } from './fields';
import { jobFile, toJobFile } from './job-file';
import { describePoint, formatValues, parseValues } from './sweep';

test.each([
  ['g, r ,i,', ['g', 'r', 'i']],
  ['g\r\nr\r\n\r\n', ['g', 'r']],
  ['1..3, 7', ['1', '2', '3', '7']],
  ['08-10', ['08', '09', '10']],
  ['-0.1..0.3:0.2', ['-0.1', '0.1', '0.3']],
  ['"a, b", "1..3", 1e-3, 2027-01-05, ../up', ['a, b', '1..3', '1e-3', '2027-01-05', '../up']],
])('%j has the values %j', (text, values) => expect(parseValues(text)).toEqual(values));

test.each([
  ['3..1', 'ends before it starts'],
  ['1..3:0', 'above zero'],
  ['1..999999999999', 'more than 10,000 values'],
  ['"a" b', 'not well quoted'],
])('%j is refused', (text, message) => expect(() => parseValues(text)).toThrow(message));

test('any values are read back as they are shown', () => {
  const value = fc.oneof(fc.string({ unit: 'binary' }), fc.stringMatching(/^[\d., "\\:-]{0,6}$/));
  fc.assert(fc.property(fc.array(value), (values) => void expect(parseValues(formatValues(values))).toEqual(values)));
});

test('a sweep is an array over every combination, of which `array` may choose some', () => {
  const file = { script: 'true', sweep: { BAND: ['g', 'r'], SEED: '1..3' } };
  const spec = validate(jobFile, file);
  expect(spec.array).toEqual({ ranges: [{ first: 1, last: 6, step: 1 }] });
  expect([1, 3, 4].map((index) => describePoint(spec.sweep!, index))).toEqual([
    'BAND=g SEED=1',
    'BAND=g SEED=3',
    'BAND=r SEED=1',
  ]);
  expect(toJobFile(spec)).toEqual({ script: 'true', cpus: 1, sweep: { BAND: ['g', 'r'], SEED: ['1', '2', '3'] } });
  expect(toJobFile(validate(jobFile, { ...file, array: '1-6%2' })).array).toBe('1-6%2');
  expect(() => validate(jobFile, { ...file, array: '0-5' })).toThrow('array: a sweep of 6 jobs');
  expect(() => validate(jobFile, { ...file, env: { BAND: 'i' } })).toThrow('BAND is in env too');
  expect(() => validate(jobFile, { ...file, sweep: { A: '1..1000', B: '1..1000' } })).toThrow('100,000 jobs');
});
