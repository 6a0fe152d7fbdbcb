import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ClassAdSyntaxError, evaluate, makeAd, parseAd, parseExpression, printExpression, printValue, toJson } from '.';

const ATOMS = ['0', '1', '-7', '2.5', '1e300', '"a"', '"é\\n"', 'true', 'undefined', 'error', 'a', 'MY.b', "'c d'"];
const OPERATORS = '|| && | ^ & == != =?= isnt < <= > >= << >> >>> + - * / % ?:'.split(' ');
const FUNCTIONS = ['strcat', 'member', 'pow', 'regexp', 'substr', 'join', 'split', 'versioncmp'];

const { text: expressionText } = fc.letrec<{ text: string }>((tie) => {
  const text = tie('text');
  const joined = (...parts: (string | fc.Arbitrary<string>)[]) =>
    fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(' '));
  return {
    text: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...ATOMS),
      joined(text, fc.constantFrom(...OPERATORS), text),
      joined(fc.constantFrom('-', '+', '!', '~'), text),
      joined('(', text, ')'),
      joined(text, '?', text, ':', text),
      joined('{', text, ',', text, '}[', text, ']'),
      joined('[ x =', text, '].x'),
      joined(fc.constantFrom(...FUNCTIONS), '(', text, ',', text, ')'),
    ),
  };
});

describe('printing', () => {
  test('gives text that prints the same and has the same value', () => {
    const my = parseAd("[ a = 3; b = a * 1.5; 'c d' = { a } ]");
    fc.assert(
      fc.property(expressionText, (text) => {
        const expression = parseExpression(text);
        const again = parseExpression(printExpression(expression));
        expect(printExpression(again)).toBe(printExpression(expression));
        expect(toJson(evaluate(again, my))).toEqual(toJson(evaluate(expression, my)));
      }),
      { numRuns: 1000 },
    );
  });

  test('keeps any string a string', () => {
    const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'"\\\'\n)|a1') }));
    fc.assert(
      fc.property(texts, (text) => {
        fc.pre(!text.includes('\0'));
        const printed = printValue(evaluate(parseExpression('x'), makeAd({ x: text })));
        expect(toJson(evaluate(parseExpression(printed), makeAd({})))).toEqual({ type: 'string', value: text });
      }),
    );
  });
});

describe('syntax errors', () => {
  test.each([
    ['Memory >=', 'expected a value but found the end at column 10'],
    ['OpSys = "LINUX"', 'expected `==` to compare but found `=` at column 7'],
    ['Memory > 8G', 'expected an operator but found `G` at column 11'],
    ['a && "open', 'expected a closing " for the string at column 6'],
    ['(a &&\n  b', 'expected `)` but found the end at line 2, column 4'],
    ['a $ b', 'unexpected character `$` at column 3'],
    ['a ==\u00a01', 'unexpected character `\u00a0` (U+00A0) at column 5'],
    ['[;]', 'expected an attribute name but found `]` at column 3'],
  ])('%j', (text, message) => {
    expect(() => parseExpression(text)).toThrow(message);
  });

  test('are the only way to fail, and lie within the text', () => {
    const pieces = fc.constantFrom(...ATOMS, ...OPERATORS, ...'()[]{},;.?:="\\\' ', '/*', 'f(');
    fc.assert(
      fc.property(fc.string({ unit: pieces }), (text) => {
        try {
          parseExpression(text);
        } catch (error) {
          expect(error).toBeInstanceOf(ClassAdSyntaxError);
          expect((error as ClassAdSyntaxError).offset).toBeLessThanOrEqual(text.length);
        }
      }),
      { numRuns: 1000 },
    );
  });
});
