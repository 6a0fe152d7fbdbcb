// Functions that work on expressions, not only on their values.
import { lower, order } from '../bytes';
import { childrenOf, type Expression, listOf } from '../expression';
import { Abort, LIMITS } from '../limits';
import { locate, rootOf } from '../lookup';
import { parseIn } from '../parser';
import { HTCONDOR, Printer, printExpression } from '../print';
import type { Run } from '../run';
import { ClassAdSyntaxError } from '../syntax-error';
import { ERROR, isTrue, List, Scope, type Value } from '../values';
import { type Builtin, eager, itemsOf, type Library } from './builtin';
import { toText } from './conversions';
import { compilePattern } from './pcre';

const isReference = ({ syntax }: Expression): boolean => syntax.kind === 'name' || syntax.kind === 'select';

/**
 * The definition of the attribute that a reference names. HTCondor stays in the ad where this search ended, so the
 * rest of the calling expression looks its names up there. Policies in real pools see that, and so we do the same.
 */
function enterDefinition({ syntax }: Expression, run: Run): Expression | undefined {
  if (syntax.kind !== 'name' && syntax.kind !== 'select') return undefined;
  const bare = syntax.kind === 'name' && !syntax.absolute;
  const base = syntax.kind === 'select' ? run.follow(syntax.base, run.scope) : bare ? run.scope : rootOf(run.scope);
  if (!(base instanceof Scope)) return undefined;
  const [definition, scope] = locate(base, syntax.key, bare) ?? [undefined, rootOf(base)];
  run.scope = scope;
  return definition;
}

/** The names that an expression needs from outside its ad, directly or through other attributes. */
function unresolvedNames(start: Expression, run: Run): string[] {
  const names = new Map<string, string>();
  const visit = (expression: Expression, scope: Scope, depth: number): void => {
    run.spend(10);
    if (depth > LIMITS.depth) throw new Abort();
    const { syntax } = expression;
    if (syntax.kind !== 'name' && syntax.kind !== 'select') {
      for (const child of childrenOf(syntax)) visit(child, scope, depth + 1);
      return;
    }
    const base = syntax.kind === 'select' ? run.follow(syntax.base, scope) : scope;
    if (base instanceof List) return;
    const found = base instanceof Scope && locate(base, syntax.key, false);
    const name = base === undefined ? new Printer(HTCONDOR).expression(expression) : syntax.name;
    if (found) visit(found[0], found[1], depth + 1);
    else if (!names.has(lower(name))) names.set(lower(name), name);
  };
  visit(start, run.scope, 0);
  return [...names].sort(([a], [b]) => order(a, b)).map(([, name]) => name.replace(/^target\./i, ''));
}

/** Evaluates an expression, or the definition of the attribute that it names, inside each record of a list. */
function inEachContext(ofUndefined: Value, combine: (results: Value[]) => Value): Builtin {
  return {
    fewest: 2,
    most: 2,
    compile:
      ([, records], args) =>
      (run) => {
        const given = args[0] as Expression;
        const expression = enterDefinition(given, run) ?? given;
        const list = records?.(run);
        if (!(list instanceof List)) return list === undefined ? ofUndefined : ERROR;
        return combine(
          Array.from(itemsOf(list, run), (record) => {
            if (!(record instanceof Scope)) return record === undefined ? undefined : ERROR;
            const context = new Scope(record.ad, record.parent ?? record);
            context.other = record.top.other;
            return run.follow(expression, context);
          }),
        );
      },
  };
}

export const REFLECTION: Library = {
  eval: eager(1, 1, ([value], run) => {
    const text = toText(value, run);
    if (typeof text !== 'string') return ERROR;
    run.spend(200 + 10 * text.length);
    try {
      return run.follow(parseIn({ bytes: true }, text), run.scope);
    } catch (error) {
      if (error instanceof ClassAdSyntaxError) return ERROR;
      throw error;
    }
  }),
  debug: eager(1, 1, ([value]) => value),
  unparse: {
    fewest: 1,
    most: 1,
    compile:
      (_, [reference]) =>
      (run) => {
        if (!reference || !isReference(reference)) return ERROR;
        const definition = run.scope.ad.get(lower(printExpression(reference)));
        return definition
          ? new Printer({ ...HTCONDOR, indented: true }, (steps) => run.spend(steps)).expression(definition)
          : '';
      },
  },
  unresolved: {
    fewest: 1,
    most: 2,
    compile:
      ([, filter], [reference]) =>
      (run) => {
        if (!reference || !isReference(reference)) return ERROR;
        const definition = enterDefinition(reference, run);
        if (!definition) return undefined;
        const names = unresolvedNames(definition, run);
        if (!filter) return names.join(',');
        const text = filter(run);
        if (typeof text !== 'string') throw new Abort();
        const pattern = compilePattern(text, 'i', run);
        return pattern ? names.some((name) => pattern.find(name, 0, run)?.groups[0]) : ERROR;
      },
  },
  evalineachcontext: inEachContext(undefined, listOf),
  countmatches: inEachContext(0, (results) => results.filter(isTrue).length),
};
