import { checkText } from './fields';

export const LONGEST_PATH = 4000;
/** PostgreSQL cannot index a much longer name. */
export const LONGEST_OUTPUT_BYTES = 2048;

/** A path or pattern inside the job's directory, without `.` parts or a trailing slash. The directory itself is `.`. */
export function innerPath(text: string): string {
  if (!checkText(text, LONGEST_PATH)) throw new RangeError('is empty');
  const parts = text.split('/').filter((part) => part && part !== '.');
  if (text.startsWith('/') || text.startsWith('~/') || parts.includes('..')) {
    throw new RangeError(`"${text}" leaves the job's directory: give a relative path without ".."`);
  }
  return parts.join('/') || '.';
}

/** A path on a resource: absolute, or under the login's home as `~/...`. */
export function remotePath(text: string): string {
  if (!/^(\/|~(\/|$))/.test(checkText(text, LONGEST_PATH))) {
    throw new RangeError(`"${text}" must start with / or ~/, since it is a path on the resource`);
  }
  return text.replace(/(?<=[^/])\/+$/, '');
}

export function isPattern(path: string): boolean {
  return /[*?[]/.test(path);
}
