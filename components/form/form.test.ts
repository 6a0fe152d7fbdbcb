import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { JOB_FORM } from '../submit/job-form';
import { assignments, declaredHardware, lines, shellWords } from './codecs';
import { readDraft, textOf } from './draft';

const awkward = fc.string({ unit: fc.constantFrom(...' \n\r\t"\'\\$`=,#aé') });

describe('what a field shows reads back unchanged', () => {
  test.each([
    ['lines', lines, fc.array(awkward, { minLength: 1 })],
    ['arguments', shellWords, fc.array(awkward, { minLength: 1 })],
    ['variables', assignments, fc.dictionary(fc.stringMatching(/^[A-Z]\w*$/), awkward, { minKeys: 1 })],
  ])('%s', (_, codec, values) => {
    fc.assert(fc.property<[unknown]>(values, (value) => void expect(codec.read(codec.show(value))).toEqual(value)));
  });

  test('declared hardware', () => {
    const hardware = { fpga: { count: '2', directive: '-l fpga={count}' }, dsp: { count: '1' } };
    expect(declaredHardware.read(declaredHardware.show(hardware))).toEqual(hardware);
  });
});

describe('a draft', () => {
  const start = { name: ' two\nlines ', script: 'true', memory: '1G', escalate: { memory: 2 } };

  test('keeps untouched fields exactly, and drops emptied ones', () => {
    const draft = { start, typed: { time: ' 2h ', 'escalate.memory': '', env: 'export A="b c"\n\nB=1' } };
    expect(readDraft(JOB_FORM, draft)).toEqual({
      input: { name: ' two\nlines ', script: 'true', memory: '1G', time: '2h', env: { A: 'b c', B: '1' } },
      problems: [],
    });
    expect(textOf(JOB_FORM, draft, 'memory')).toBe('1G');
  });

  test('names every field that is wrong', () => {
    const { problems } = readDraft(JOB_FORM, { start, typed: { memory: 'lots', env: 'A', outputs: 'a\n../b' } });
    expect(problems.map(({ path }) => path)).toEqual(['env', 'memory', 'outputs.1']);
  });
});
