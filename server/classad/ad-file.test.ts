import { expect, test } from 'vitest';
import { parseAds, printExpression } from '.';

const read = (text: string) =>
  parseAds(text).map(({ ad }) => ad.attributes().map(([name, value]) => `${name}=${printExpression(value)}`));

const LONG = 'Name = "a"\nCpus = 2\nRank = Cpus + 1\n\nName = "b"\nCpus = 2\n\nName = "c"\nMips = 2\n';
const ADS = [
  ['Name="a"', 'Cpus=2', 'Rank=Cpus + 1'],
  ['Name="b"', 'Cpus=2'],
  ['Name="c"', 'Mips=2'],
];
const RECORDS = ADS.map((ad) => `[ ${ad.join('; ')} ]`);

test.each([
  ['long form', LONG],
  ['no last newline', LONG.trimEnd()],
  ['CRLF and a byte order mark', `\ufeff${LONG.replaceAll('\n', '\r\n')}`],
  ['more blanks', `\n\n${LONG.replaceAll('\n\n', '\n \t\n\n').replaceAll(' = ', '=')}\n\n`],
  ['comments', `# pool\n${LONG.replace('Cpus', '  # two\nCpus')}`],
  ['records', `\ufeff// pool\n${RECORDS.join('\n')}`],
  ['a list of records', `{\n${RECORDS.join(',\n')}\n}\n`],
])('%s', (_, text) => {
  expect(read(text)).toEqual(ADS);
});

test('an empty file has no ads', () => {
  expect(read('\n')).toEqual([]);
});

test('in long form a backslash escapes only a quote', () => {
  expect(read('A = "C:\\new\\"\nB = "say \\"x\\" "')).toEqual([['A="C:\\\\new\\\\"', 'B="say \\"x\\" "']]);
});

test.each([
  ['A = 1\n\nB = 1 +\n', 'expected a value but found the end at line 3, column 8'],
  ['A = 1\nB: 2\n', 'expected a line such as `Memory = 4096` at line 2, column 1'],
  ['[ A = 1 ]\nB = 2', 'expected `[` but found `B` at line 2, column 1'],
])('%j is refused with its place', (text, message) => {
  expect(() => parseAds(text)).toThrow(message);
});
