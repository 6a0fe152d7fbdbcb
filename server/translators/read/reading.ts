import { type InputError, invalid } from '../../model/errors';
import { word } from '../../model/fields';
import type { JobFile } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import { formatSize } from '../../model/units';

/** Text at a line of the user's file. */
export interface Place {
  line: number;
  text: string;
}

/** One option or submit command. `text` is how the same system would be told it again. */
export interface Directive extends Place {
  name: string;
  value: string;
}

/** What a reader may know beyond the text. */
export interface Surroundings {
  /** The submitter's variables, for those that a script asks for by name. */
  env?: Record<string, string | undefined>;
  /** The files beside the script. `match` ends a directory's name with a slash. */
  files?: { read(path: string): string; match(pattern: string): string[] };
}

export function refusal(line: number | undefined, message: string): InputError {
  return invalid('', message, { line });
}

/** With Unix line ends and no byte order mark. A stray byte in a comment does no harm. */
export function plainText(text: string): string {
  if (text.length > LIMITS.documentBytes)
    throw refusal(undefined, `is larger than ${formatSize(LIMITS.documentBytes)}`);
  const lines = text.replace(/^\uFEFF/, '').split(text.includes('\n') ? /\r?\n/ : '\r');
  const broken = lines.findIndex((line) => /\0|^[^#]*\uFFFD/.test(line));
  if (broken >= 0) throw refusal(broken + 1, 'is not UTF-8 text; save it as UTF-8');
  return lines.join('\n');
}

const excerpt = (text: string): string => (text.length > 80 ? `${text.slice(0, 77)}...` : text);

/** Turns a RangeError of `read` into an error that names the place. */
export function at<Value>({ line, text }: Place, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof RangeError ? refusal(line, `${excerpt(text)}: ${error.message}`) : error;
  }
}

/** Why a directive is not passed on, even to its own system. */
export const LEFT_OUT = {
  streams: 'left out; standard output and error are kept as the logs of the job',
  control: 'left out; the broker submits, follows and reruns the job itself',
  environment: 'left out; a job gets only the variables that it names, so add those it needs to "env"',
  input: 'left out; redirect standard input in the script',
  signal: "left out; the warning signal would stop the broker's wrapper",
  memory: 'left out; a job has one figure for memory, and another directive gives it',
} as const;

const MOST_PLACES_IN_A_NOTE = 20;

/** A job in the making. A reader takes the directives that it understands, and those that remain are kept. */
export class Reading {
  readonly job: JobFile = {};
  readonly programs = new Set<string>();
  /** The line that each field of the job came from. */
  readonly lines = new Map<string, number | undefined>();
  private directives: Directive[] = [];
  private readonly remarks = new Map<string, Map<string, number>>();
  private lastTaken?: Directive;

  constructor(readonly surroundings: Surroundings) {}

  add(directive: Directive): void {
    this.directives.push(directive);
  }

  get remaining(): readonly Directive[] {
    return this.directives;
  }

  /** Removes the directives with any of these names, and returns them in the order of the file. */
  takeAll(names: string | readonly string[]): Directive[] {
    const wanted = new Set([names].flat());
    const taken = this.directives.filter(({ name }) => wanted.has(name));
    this.directives = this.directives.filter(({ name }) => !wanted.has(name));
    this.lastTaken = taken.at(-1) ?? this.lastTaken;
    return taken;
  }

  /** The value of the last of them, which wins in every system. */
  take<Value>(names: string | readonly string[], parse: (value: string, from: Directive) => Value): Value | undefined {
    const last = this.takeAll(names).at(-1);
    return last && at(last, () => parse(last.value, last));
  }

  /** Like `take`, for a field that holds a plain name. Any other value stays a directive. */
  takeName(names: string | readonly string[]): string | undefined {
    return this.take(names, (value, from) => {
      if (word.safeParse(value).success) return value;
      this.add(from);
    });
  }

  /** A fault in these fields is reported at the directive that was taken last. */
  set(fields: JobFile): void {
    for (const [key, value] of Object.entries(fields)) {
      if (value === undefined) continue;
      Object.assign(this.job, { [key]: value });
      this.lines.set(key, this.lastTaken?.line);
    }
  }

  leaveOut(names: string | readonly string[], why: string): void {
    for (const directive of this.takeAll(names)) this.note(why, directive);
  }

  /** Places with the same message share one note. */
  note(message: string, place?: Place): void {
    const places = this.remarks.get(message) ?? new Map<string, number>();
    if (place && places.size <= MOST_PLACES_IN_A_NOTE) places.set(excerpt(place.text), place.line);
    this.remarks.set(message, places);
  }

  get notes(): string[] {
    return [...this.remarks].map(([message, places]) => {
      const listed = [...places]
        .sort(([, a], [, b]) => a - b)
        .map(([text, line], index) => (index < MOST_PLACES_IN_A_NOTE ? `${text} (line ${line})` : '...'));
      return listed.length ? `${listed.join(', ')}: ${message}` : message;
    });
  }
}
