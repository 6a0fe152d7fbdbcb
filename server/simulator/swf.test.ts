import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSwf, swfHeader, swfLine } from './swf';

const line = (id, submit, run, width, estimate, more = {}) =>
  Object.assign([id, submit, 5, run, width, '12.5', -1, -1, estimate, -1, 1, 7, 1, -1, -1, -1, -1, -1], more).join(' ');
const trace = (...lines) => ['; MaxProcs: 8', ...lines].join('\n');

test('the requested width outranks the allocated, and a job is killed at its limit', () => {
  expect(readSwf(trace(line(1, 10, 500, 2, 300, { 7: 4 }))).jobs).toEqual([
    { id: 1, submit: 10, width: 4, estimate: 300, run: 300, user: 7, loggedWait: 5, loggedRun: 500 },
  ]);
});

test("a remark may follow a header's number", () => {
  expect(readSwf(`; MaxProcs: 240 (120 nodes)\n${line(1, 0, 1, 1, 9)}`).processors).toBe(240);
});

test('counts what it skips, and why', () => {
  const unusable = [line(2, 0, -1, 1, 9), line(3, 0, 0, 1, 9), line(4, 0, 1, 1, -1), line(5, 0, 1, -1, 9)];
  const { jobs, skipped } = readSwf(trace(line(1, 0, 1, 1, 9), ...unusable, line(6, 0, 1, 9, 9), line(7, -1, 1, 1, 9)));
  expect(jobs).toHaveLength(1);
  expect(Object.fromEntries(skipped.map(({ reason, count }) => [reason, count]))).toEqual({
    'no run time': 2,
    'no requested time': 1,
    'no processor count': 1,
    'more processors than the machine': 1,
    'no submit time': 1,
  });
});

test.each([
  [trace(line(1, 0, 1, 1, 9), '2 0 0'), 'line 3: a job has 18 fields, and this line has 3'],
  [trace(line(1, 0, 1, 1, 9, { 3: '1O' })), 'line 2: field 4 is "1O"'],
  [trace(line(1, 0, 1, 1, 9, { 1: '-' })), 'line 2: field 2 is "-"'],
  [trace(line(1, 0, 1, 1, '1e999')), 'line 2: field 9'],
  [trace(line(1, 0, 1, 1.5, 9)), 'line 2: 1.5 is no whole number of processors'],
  [trace(line(2, 0, 1, 1, 9), line(1, 0, 1, 1, 9), line(2, 0, 1, 1, 9)), 'line 4: job 2 is listed twice'],
  [line(1, 0, 1, 1, 9), 'MaxProcs'],
  [`; MaxProcs: 1,024\n${line(1, 0, 1, 1, 9)}`, 'MaxProcs is "1,024"'],
  [`; MaxProcs: 1 024\n${line(1, 0, 1, 1, 9)}`, 'MaxProcs is "1 024"'],
  [trace('; UnixStartTime: 2027-01-04', line(1, 0, 1, 1, 9)), 'UnixStartTime is "2027-01-04"'],
  [trace('; UnixStartTime: 1700000000000', line(1, 0, 1, 1, 9)), 'the time 1700000000000 is past the limit'],
  [trace(line(1, 9e14, 1, 1, 9)), 'line 2: the time 900000000000000 is past the limit'],
  [Buffer.from(trace(line(1, 0, 1, 1, 9)), 'utf16le').toString(), 'UTF-16'],
  [trace(), 'no jobs'],
  [trace(line(1, 0, -1, 1, 9)), 'no job can be used: 1 with no run time'],
])('names what is broken (%#)', (text, message) => {
  expect(() => readSwf(text)).toThrow(message);
});

test('reads what was written, in any order and with any spacing, line ends, comments and letter case', () => {
  const job = fc.record({ submit: fc.nat(50), loggedRun: fc.integer({ min: 1 }), estimate: fc.integer({ min: 1 }) });
  const layouts = fc.tuple(
    fc.constantFrom(' ', '\t', '  '),
    fc.constantFrom('\n', '\r\n', '\r', ' \n\n', '\n; note\n'),
  );
  fc.assert(
    fc.property(fc.array(job, { minLength: 1 }), layouts, (drawn, [gap, end]) => {
      const jobs = drawn
        .map((each, id) => ({
          ...each,
          id,
          width: 3,
          user: -1,
          loggedWait: -1,
          run: Math.min(each.loggedRun, each.estimate),
        }))
        .sort((a, b) => a.submit - b.submit);
      const text = swfHeader({ processors: 4 }, jobs.length).toLowerCase() + jobs.toReversed().map(swfLine).join('');
      expect(readSwf(text.replaceAll(' ', gap).replaceAll('\n', end))).toMatchObject({
        processors: 4,
        jobs,
        skipped: [],
      });
    }),
  );
});
