// Spoilt input gives a result or one of our own errors. For a longer search: SEED=2 RUNS=5000.
import { createContext, Script } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mutationsOf } from './mutations';
import { PARSERS, type Parser } from './parsers';
import { REPLY_PARSERS } from './replies';

const RUNS = Number(process.env.RUNS ?? 30);
const HANG_MILLISECONDS = 60_000;

/** A schema passes on the message of whatever a field's reader throws, so the class alone proves little. */
const RUNTIME_WORDS =
  /Cannot (read|set|convert|destructure|use 'in')|is not (a function|iterable)|Maximum call stack|Invalid (time value|\w+ length|count value|typed array)|"offset" is out of range|\[object Object\]/;

const call = new Script('run()');
const context = createContext();

/** Only a script's timeout can interrupt a loop or a regular expression. */
function faultOf({ read, refusal }: Parser, text: string, timeout = HANG_MILLISECONDS): string | undefined {
  try {
    context.run = () => read(text);
    call.runInContext(context, { timeout });
  } catch (error) {
    const isOurs = error.constructor === refusal && !error.code && error.message && !RUNTIME_WORDS.test(error.message);
    if (!isOurs)
      return `${error.name}: ${error.message.slice(0, 300)}\n${error.stack
        .match(/^ +at .*/gm)
        ?.slice(0, 4)
        .join('\n')}`;
  }
}

const shortened = (text: string): string =>
  JSON.stringify(text.replace(/(.{1,20}?)\1{50,}/gs, (run, unit) => `«${unit}×${run.length / unit.length}»`));

test.each(Object.entries({ ...PARSERS, ...REPLY_PARSERS }))(
  '%s',
  (_, parser) => {
    const { read, samples } = parser;
    for (const sample of samples) read(sample);
    for (const text of fc.sample(fc.oneof(...samples.map(mutationsOf)), RUNS * samples.length)) {
      const fault = faultOf(parser, text);
      if (fault) expect.fail(`${fault}\nfrom ${shortened(text)}`);
    }
  },
  4000 * RUNS,
);

test('a crash, a crash in disguise and a hang are all noticed', () => {
  const faultIn = (read: Parser['read'], timeout?: number) =>
    faultOf({ read, refusal: RangeError, samples: [] }, '', timeout);
  expect(faultIn((text) => JSON.parse(text))).toContain('SyntaxError');
  expect(faultIn(() => new Date(NaN).toISOString())).toContain('Invalid time value');
  expect(faultIn(() => /(a+)+b/.test('a'.repeat(99)), 10)).toContain('timed out');
});
