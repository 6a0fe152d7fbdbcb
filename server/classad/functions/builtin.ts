import type { Expression } from '../expression';
import type { Code, Run } from '../run';
import { ERROR, type List, type Value } from '../values';

export interface Builtin {
  /** Bounds on the number of arguments. */
  fewest: number;
  most: number;
  compile(codes: readonly Code[], args: readonly Expression[]): Code;
}

/** Functions by their names in lower case. */
export type Library = Record<string, Builtin>;

export type Body = (args: Value[], run: Run) => Value;

/** A function that takes the values of all its arguments, and pays for the strings among them. */
export function eager(fewest: number, most: number, body: Body): Builtin {
  return {
    fewest,
    most,
    compile: (codes) => (run) => {
      const args: Value[] = [];
      for (const code of codes) {
        const value = code(run);
        run.spend(typeof value === 'string' ? value.length + 2 : 2);
        args.push(value);
      }
      return body(args, run);
    },
  };
}

/** An error among the arguments makes the result an error; failing that, an undefined one makes it undefined. */
export function strict(fewest: number, most: number, body: Body): Builtin {
  return eager(fewest, most, (args, run) => {
    if (args.includes(ERROR)) return ERROR;
    return args.includes(undefined) ? undefined : body(args, run);
  });
}

/** Makes any argument that is not a string an error. */
export function ofStrings(body: (args: string[], run: Run) => Value): Body {
  return (args, run) => (args.every((arg) => typeof arg === 'string') ? body(args, run) : ERROR);
}

/** As in HTCondor, a function evaluates the items of a list where it is called, not where the list was written. */
export function* itemsOf(list: List, run: Run): Generator<Value> {
  for (const item of list.items) {
    const value = run.follow(item, run.scope);
    run.spend(typeof value === 'string' ? value.length + 2 : 2);
    yield value;
  }
}
