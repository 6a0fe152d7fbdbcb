// HTCondor's two syntaxes for arguments and environments. Version 1 has no quoting; version 2 has single quotes.
import { order } from '../bytes';
import { listOf } from '../expression';
import { ERROR, List, type Value } from '../values';
import { eager, itemsOf, type Library, strict } from './builtin';

function splitV2(text: string): string[] | undefined {
  const words: string[] = [];
  let [word, quoted]: [string | undefined, boolean] = [undefined, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if (character === "'") {
      word ??= '';
      if (quoted && text[at + 1] === "'") word += text[++at];
      else quoted = !quoted;
    } else if (quoted || !' \t\n\r'.includes(character)) word = (word ?? '') + character;
    else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return quoted ? undefined : word === undefined ? words : [...words, word];
}

function joinV2(words: string[]): string {
  return words.map((word) => word.replace(/[ \t\n\r']+/g, (run) => `'${run.replaceAll("'", "''")}'`) || "''").join(' ');
}

/** Of two settings of a variable the later counts. */
function environment(settings: string[]): Value {
  const byName = new Map<string, string>();
  for (const setting of settings) {
    const equals = setting.indexOf('=');
    if (equals === 0 || (equals < 0 && !setting.includes('$$'))) return ERROR;
    byName.set(equals < 0 ? setting : setting.slice(0, equals), setting);
  }
  return joinV2([...byName].sort(([a], [b]) => order(a, b)).map(([, setting]) => setting));
}

const versionOf = (args: Value[]): Value => (args.length === 2 ? args[1] : 2);

export const ARGUMENTS: Library = {
  argstolist: eager(1, 2, (args, run) => {
    const [text] = args;
    if (typeof text !== 'string') return ERROR;
    run.spend(2 * text.length);
    const words = versionOf(args) === 1 ? (text.match(/[^ \t\n\r]+/g) ?? []) : versionOf(args) === 2 && splitV2(text);
    return words ? listOf(words) : ERROR;
  }),
  listtoargs: eager(1, 2, (args, run) => {
    const words = args[0] instanceof List ? [...itemsOf(args[0], run)] : undefined;
    if (!words?.every((word) => typeof word === 'string')) return ERROR;
    if (versionOf(args) === 2) return joinV2(words);
    return versionOf(args) === 1 && !words.some((word) => /[ \t\n\r]/.test(word))
      ? words.join(' ').replace(/^ +/, '')
      : ERROR;
  }),
  envv1tov2: strict(1, 1, ([text]) => {
    if (typeof text !== 'string') return ERROR;
    const delimiter = /^[!#$%&*+,\-/:;<>?@^`|~]/.exec(text)?.[0] ?? ';';
    const settings = text.split(delimiter).flatMap((part) => part.split('\n'));
    return environment(settings.map((setting) => setting.replace(/^[ \t\r]+/, '')).filter(Boolean));
  }),
  mergeenvironment: eager(0, Number.POSITIVE_INFINITY, (args) => {
    const lists = args.map((text = '') => typeof text === 'string' && splitV2(text));
    return lists.every((list) => Array.isArray(list)) ? environment(lists.flat()) : ERROR;
  }),
};
