// The macros of a submit file: $(name), $(name:default), $ENV(name), $INT(name,%03d), $Fn(name) and the like.
import { LIMITS } from '../../../model/limits';
import { at, type Directive, type Reading } from '../../read/reading';
import { submittersValue } from '../../read/values';
import { numberOf } from './expressions';
import { late, lateRandom } from './late';
import type { QueuedItems } from './queue';

const BUILT_IN = new Map([
  ['process', late('process')],
  ['procid', late('process')],
  ['cluster', late('cluster')],
  ['clusterid', late('cluster')],
  ['jobid', `${late('cluster')}.${late('process')}`],
  ['dollar', '$'],
]);

const START = /(?<!\$)\$(|ENV|INT|REAL|CHOICE|SUBSTR|BASENAME|DIRNAME|RANDOM_INTEGER|RANDOM_CHOICE|F[a-z]*)\(/g;
const DEEPEST = 40;
/** In characters, for a whole file: macros that double each other would otherwise never end. */
const MOST_WORK = 50_000_000;
const WORK_OF_A_CALL = 80;

export class Macros {
  /** By lower-case name. */
  readonly definitions = new Map<string, Directive>();
  /** The job being expanded: its number, and the variables of its queue statement. */
  process = 0;
  private variables = new Map<string, string>();
  /** The commands whose value is the same for all jobs of a queue statement. */
  private readonly settled = new Map<string, Directive | undefined>();
  private queueLine = 0;
  private readsJob = false;
  private work = 0;

  constructor(private readonly reading: Reading) {}

  /** A definition may add to the one before it, as in `flags = $(flags) -v`. */
  define(directive: Directive): void {
    const earlier = this.definitions.get(directive.name)?.value ?? '';
    const value = directive.value.replace(/\$\(([\w.]+)\)/g, (call, name: string) =>
      name.toLowerCase() === directive.name ? at(directive, () => this.spend(earlier)) : call,
    );
    this.definitions.set(directive.name, { ...directive, value });
  }

  /** Stands at each job of a queue statement in turn. */
  *queue({ count, rows }: QueuedItems, line: number): Generator<void> {
    this.queueLine = line;
    this.settled.clear();
    for (const row of rows) {
      for (let step = 0; step < count; step++, this.process++) {
        this.variables = row.set('step', `${step}`);
        yield;
      }
    }
    this.variables = new Map();
  }

  /** The first of these spellings that is defined, expanded. An empty value is no value. */
  get(...names: string[]): Directive | undefined {
    const key = names.join();
    if (this.settled.has(key)) return this.settled.get(key);
    this.readsJob = false;
    const [from] = names.flatMap((name) => this.definitionOf(name) ?? []);
    const value = from && at(from, () => this.expand(from.value, from).trim());
    const result = from && value ? { ...from, value } : undefined;
    if (!this.readsJob) this.settled.set(key, result);
    return result;
  }

  /** A queue statement may set a command too, as in `queue arguments from list.txt`. */
  private definitionOf(name: string): Directive | undefined {
    if (!this.variables.has(name)) return this.definitions.get(name);
    return { name, value: `$(${name})`, line: this.queueLine, text: `${name} = ${this.variables.get(name)}` };
  }

  has(name: string): boolean {
    return Boolean(this.definitionOf(name)?.value);
  }

  /** With this job's number where it was left open. */
  numbered(text: string): string {
    this.readsJob = true;
    return text.replaceAll(late('process'), `${this.process}`);
  }

  expand(text: string, from: { line: number }, depth = 0): string {
    if (depth > DEEPEST) throw new RangeError('its macros refer to each other without end');
    let result = '';
    let done = 0;
    for (const { 0: start, 1: name = '', index } of this.spend(text).matchAll(START)) {
      if (index < done) continue;
      const end = closingParenthesis(text, index + start.length);
      if (end < 0) break;
      const body = this.expand(text.slice(index + start.length, end), from, depth + 1);
      result += text.slice(done, index) + this.call(name, body, from, depth + 1);
      if (result.length > LIMITS.documentBytes) throw new RangeError('its macros make it too long');
      done = end + 1;
    }
    return result + text.slice(done);
  }

  private spend(text: string): string {
    this.work += text.length + WORK_OF_A_CALL;
    if (this.work > MOST_WORK) throw new RangeError('the macros of this file take too much work to expand');
    return text;
  }

  private call(name: string, body: string, from: { line: number }, depth: number): string {
    const lookUp = (macro: string): string | undefined => {
      const key = macro.trim().toLowerCase();
      this.readsJob ||= this.variables.has(key);
      const text = this.variables.get(key) ?? BUILT_IN.get(key) ?? this.definitions.get(key)?.value;
      return text === undefined ? undefined : this.expand(text, from, depth);
    };
    if (name && name !== 'ENV') {
      return applyFunction(name, body.split(','), (argument) => this.numbered(lookUp(argument) ?? argument).trim());
    }
    const [, macro, fallback] = /^([\w.]+)(?::(.*))?$/s.exec(body) ?? [];
    if (!macro) return `$${name}(${body})`;
    if (name) return submittersValue(this.reading, macro, from) ?? fallback ?? '';
    const value = lookUp(macro) ?? fallback;
    if (value === undefined) this.reading.note('not defined, and so empty', { line: from.line, text: `$(${macro})` });
    return value ?? '';
  }
}

function closingParenthesis(text: string, from: number): number {
  for (let index = from, open = 1; index < text.length; index++) {
    if (text[index] === '(') open++;
    else if (text[index] === ')' && !--open) return index;
  }
  return -1;
}

/** `resolve` gives the value of the macro that an argument names, or else the argument itself. */
function applyFunction(name: string, [first = '', ...rest]: string[], resolve: (argument: string) => string): string {
  const value = resolve(first);
  const numbers = (): number[] => rest.map((argument) => numberOf(resolve(argument)));
  switch (name) {
    case 'INT':
      return printNumber(Math.trunc(numberOf(value)), rest.join(',') || '%d');
    case 'REAL':
      return printNumber(numberOf(value), rest.join(',') || '%g');
    case 'CHOICE': {
      const choice = (rest.length === 1 ? resolve(rest.join()).split(',') : rest)[numberOf(value)];
      if (choice === undefined) throw new RangeError(`$CHOICE has no item ${value}`);
      return choice.trim();
    }
    case 'SUBSTR': {
      const [start, length] = numbers();
      return value.slice(start).slice(0, length);
    }
    case 'RANDOM_INTEGER': {
      const [least, most = least, step = 1] = [numberOf(value), ...numbers()];
      return lateRandom(least, Math.floor((most - least) / step) + 1, step);
    }
    case 'RANDOM_CHOICE':
      throw new RangeError('$RANDOM_CHOICE has no counterpart: choose in the program, or use $CHOICE');
    default:
      return pathParts(value, { BASENAME: 'nx', DIRNAME: 'p' }[name] ?? name.slice(1));
  }
}

function printNumber(number: number, format: string): string {
  return format.trim().replace(/%(0?)(\d{0,2})(?:\.(\d))?l*([a-zA-Z])/, (conversion, zero, width, digits, type) => {
    if (!/[diufg]/.test(type)) throw new RangeError(`the format ${conversion} is not one of %d, %f and %g`);
    const text = type === 'f' ? number.toFixed(Number(digits ?? 6)) : `${number}`;
    return text.padStart(/[diu]/.test(type) ? Number(digits ?? 0) : 0, '0').padStart(Number(width), zero || ' ');
  });
}

/** p: the directory, d: its last part, n: the name, x: the extension, b: without the slash or dot, q and a: in quotes. */
function pathParts(path: string, letters: string): string {
  const unknown = /[^pdnxbqa]/.exec(letters);
  if (unknown) throw new RangeError(`the letter ${unknown[0]} of $F has no counterpart`);
  const has = (letter: string): boolean => letters.includes(letter);
  const folders = path.replace(/^"(.*)"$/, '$1').split('/');
  const file = folders.pop() ?? '';
  const dot = file.includes('.') ? file.lastIndexOf('.') : file.length;
  const all = !/[pdnx]/.test(letters);
  const kept = all || has('p') ? folders : has('d') ? folders.slice(-letters.split('d').length + 1) : [];
  const name = (all || has('n') ? file.slice(0, dot) : '') + (all || has('x') ? file.slice(dot) : '');
  const text = [...kept, name].join('/');
  const mark = has('q') ? (has('a') ? "'" : '"') : '';
  return mark + (has('b') && !has('n') ? text.replace(/^\.|\/$/g, '') : text) + mark;
}
