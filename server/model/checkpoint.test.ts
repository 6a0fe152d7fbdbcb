import { expect, test } from 'vitest';
import { validate } from './fields';
import { isPreemptible } from './job';
import { jobFile, toJobFile } from './job-file';

const read = (file: object) => validate(jobFile, { script: 'true', ...file });

test.each(['USR1', 'sigusr1', ' SIGUSR1 ', 10])('the signal may be written %j', (signal) => {
  const spec = read({ checkpoint: { signal, files: './state', interval: '90s' } });
  expect(spec.checkpoint).toEqual({ signal: 'USR1', files: ['state'], graceSeconds: 60, intervalSeconds: 90 });
  expect(validate(jobFile, toJobFile(spec))).toEqual(spec);
});

test.each([
  [{ checkpoint: { files: 'a' } }, 'checkpoint.signal: give a signal or a command'],
  [{ checkpoint: { files: 'a', signal: 'HUP', command: 'save' } }, 'not both'],
  [{ checkpoint: { files: 'a', signal: 'KILL' } }, '"KILL" is not one of'],
  [{ checkpoint: { signal: 'HUP' } }, 'checkpoint.files'],
  [{ checkpoint: { signal: 'HUP', files: '../a' } }, "leaves the job's directory"],
  [{ checkpoint: { signal: 'HUP', files: 'a', grace: 30 } }, 'checkpoint.grace'],
  [{ checkpoint: { signal: 'HUP', files: 'a' }, rerun: false }, 'rerun: cannot be false'],
])('%j is refused', (file, message) => {
  expect(() => read(file)).toThrow(message);
});

test('only a checkpoint or a written `rerun: true` allows pre-emption, also when submitted again', () => {
  const files = [{}, { rerun: false }, { rerun: true }, { checkpoint: { command: 'save', files: 'a' } }];
  expect(files.map((file) => isPreemptible(read(toJobFile(read(file)))))).toEqual([false, false, true, true]);
});
