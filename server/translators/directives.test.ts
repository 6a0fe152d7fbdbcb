import { expect, test } from 'vitest';
import { validate } from '../model/fields';
import { jobFile } from '../model/job-file';
import { brokerOnlyNote } from './directives';

test('a stand-alone file names the fields that it loses, and no others', () => {
  const noteOf = (more: object, expressed?: string[]) =>
    brokerOnlyNote(validate(jobFile, { script: 'true', ...more }), {}, expressed);
  expect(noteOf({})).toBeUndefined();
  expect(noteOf({ retries: 2, licences: { matlab: 1 }, project: 'sky' }, ['retries'])).toMatch(/: licences, project$/);
});
