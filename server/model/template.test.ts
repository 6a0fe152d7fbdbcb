import { expect, test } from 'vitest';
import { readDocument } from './document';
import { validate } from './fields';
import { fillTemplate, templateFile, toTemplateFile } from './template';

const read = (text: string) => readDocument(templateFile, text, 'fit.yaml').value;

const FIT = `name: fit
parameters:
  TARGET:
  BAND: {choices: [g, r], default: r}
  STEPS: {type: integer, min: 1, default: 10}
  SIZE: 1G
job:
  script: fit "$TARGET"
  memory: "{{SIZE}}"
`;
const fit = read(FIT);

test('values become variables, and fill the blanks of fields that are not run', () => {
  expect(
    fillTemplate(fit, { values: { TARGET: '$(x) {{SIZE}}', BAND: 'G', SIZE: '2G' }, sweep: { STEPS: '1..2' } }),
  ).toEqual({
    name: 'fit',
    script: 'fit "$TARGET"',
    memory: '2G',
    env: { TARGET: '$(x) {{SIZE}}', BAND: 'g', SIZE: '2G' },
    sweep: { STEPS: ['1', '2'] },
  });
  expect(validate(templateFile, toTemplateFile(fit))).toEqual(fit);
  expect(read(`\uFEFF${FIT.replaceAll('\n', '\r\n')}`)).toEqual(fit);
});

test.each([
  [{}, 'values.TARGET: is required'],
  [{ values: { TARGET: 'a', BNAD: 'g' } }, 'values.BNAD: is not a parameter; did you mean "BAND"?'],
  [{ values: { TARGET: 'a', SIZE: 'lots' } }, 'values.SIZE: as memory: "lots" is not a size'],
  [{ values: { TARGET: 'a' }, sweep: { STEPS: '0..2' } }, 'sweep.STEPS: 0 is below the least, 1'],
  [{ values: { TARGET: 'a' }, sweep: { BAND: 'g, x' } }, 'sweep.BAND: "x" is not one of g, r'],
  [{ values: { TARGET: 'a' }, sweep: { SIZE: '1G, 2G' } }, 'sweep.SIZE: fills "memory"'],
  [{ values: { TARGET: 'a' }, sweep: { TARGET: 'a, b' } }, 'has both one value and a sweep'],
])('the filling %j is refused', (filling, message) => expect(() => fillTemplate(fit, filling)).toThrow(message));

test.each([
  ['"$TARGET"', '{{TARGET}}', 'fit.yaml:8: job.script: {{TARGET}} is not filled in here'],
  ['{{SIZE}}', '{{SISE}}', 'fit.yaml:9: job.memory: {{SISE}} is not among the parameters'],
  ['default: r', 'default: z', 'fit.yaml:4: parameters.BAND.default: "z" is not one of g, r'],
  ['  TARGET:', '  PATH:', 'fit.yaml:3: parameters.PATH: is a variable that a job relies on'],
  ['script:', 'scirpt:', 'did you mean "script"?'],
  ['  script: fit "$TARGET"\n', '', 'give a command or a script'],
])('a template with %j changed to %j is refused', (old, changed, message) => {
  expect(() => read(FIT.replace(old, changed))).toThrow(message);
});
