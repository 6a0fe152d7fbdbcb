import { lower } from '../bytes';
import { ERROR, List } from '../values';
import { type Builtin, eager, itemsOf, type Library, ofStrings, strict } from './builtin';
import { compilePattern } from './pcre';
import { entries } from './string-lists';

/** The option `f` keeps the text around a match, and `g` goes on to every match. */
function substituting(impliedOptions: string): Builtin {
  return strict(
    3,
    4,
    ofStrings(([text = '', subject = '', replacement = '', given = ''], run) => {
      const options = given + impliedOptions;
      const [full, global] = [options.includes('f'), options.includes('g')];
      const pattern = compilePattern(text, options, run);
      if (!pattern) return ERROR;
      const pieces = replacement.split(/\\(\d)/);
      let [output, done] = ['', 0];
      for (let match = pattern.find(subject, 0, run); match; match = pattern.find(subject, done, run)) {
        if (full) output += subject.slice(done, match.start);
        for (const [index, piece] of pieces.entries()) {
          const part = index % 2 ? match.groups[Number(piece)] : piece;
          if (part === undefined) return ERROR;
          run.spend(part.length + 1);
          output += part;
        }
        done = match.end;
        if (!global) break;
        // HTCondor steps over an empty match, and fails when that takes it past the end.
        if (match.start === done && done === subject.length) return ERROR;
        if (match.start === done) output += subject.charAt(done++);
      }
      return full ? output + subject.slice(done) : output;
    }),
  );
}

export const PATTERNS: Library = {
  regexp: strict(
    2,
    3,
    ofStrings(
      ([text = '', subject = '', options = ''], run) => compilePattern(text, options, run)?.test(subject, run) ?? ERROR,
    ),
  ),
  regexpmember: strict(2, 3, ([text, list, options = ''], run) => {
    if (typeof text !== 'string' || !(list instanceof List) || typeof options !== 'string') return ERROR;
    const pattern = compilePattern(text, options, run);
    let otherwise: false | undefined = false;
    for (const item of itemsOf(list, run)) {
      if (item === undefined) otherwise = undefined;
      else if (typeof item !== 'string') return ERROR;
      else if (pattern?.test(item, run)) return true;
    }
    return otherwise;
  }),
  stringlist_regexpmember: eager(
    2,
    4,
    ofStrings(([text = '', list = '', delimiters, options = ''], run) => {
      const pattern = compilePattern(text, lower(options), run);
      if (!pattern) return ERROR;
      const items = entries(list, delimiters);
      return items.length ? items.some((item) => pattern.test(item, run)) : undefined;
    }),
  ),
  regexps: substituting(''),
  replace: substituting('f'),
  replaceall: substituting('fg'),
};
