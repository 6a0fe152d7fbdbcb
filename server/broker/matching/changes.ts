// How a job would have to change to meet a clause that it fails on one machine.
import {
  Ad,
  type EvaluationOptions,
  Expression,
  evaluate,
  keysRead,
  literal,
  numberOf,
  printExpression,
  printValue,
  type Value,
  withoutParentheses,
} from '../../classad';
import { exactSize, KiB, MiB } from '../../model/units';
import { keyNamed, OWN_SCOPES } from './clauses';

/** A new value for an attribute of the job, or a new wording for one of its clauses. */
export interface Change {
  /** The attribute's key, or the clause. */
  of: string | Expression;
  to: Expression;
  /** Between 0 and 1 for a number, and more for anything else. */
  distance: number;
  text: string;
}

export interface Pair {
  job: Ad;
  machine: Ad;
  options: EvaluationOptions;
}

const OTHER_SCOPES = ['target', 'other'];
const DISTANCE = { otherValue: 1.5, dropped: 2 };

/** What must be added to the right side for the left to just meet it. */
const MARGINS = new Map([
  ['<', -1],
  ['>', 1],
  ['<=', 0],
  ['>=', 0],
  ['==', 0],
  ['=?=', 0],
]);

/** A comparison, seen from one of its sides. */
interface Side {
  own: Expression;
  other: Expression;
  margin: number;
  isEquality: boolean;
  reworded(own: Expression): Expression;
}

function sidesOf({ syntax }: Expression): Side[] {
  const margin = syntax.kind === 'binary' ? MARGINS.get(syntax.operator) : undefined;
  if (syntax.kind !== 'binary' || margin === undefined) return [];
  const isEquality = syntax.operator.startsWith('=');
  const [left, right] = [withoutParentheses(syntax.left), withoutParentheses(syntax.right)];
  return [
    { own: right, other: left, margin: -margin, isEquality, reworded: (right) => new Expression({ ...syntax, right }) },
    { own: left, other: right, margin, isEquality, reworded: (left) => new Expression({ ...syntax, left }) },
  ];
}

/** HTCondor counts memory in MiB and disk in KiB. */
function shown(name: string, value: Value): string {
  const unit = /memory$/i.test(name) ? MiB : /disk$/i.test(name) ? KiB : undefined;
  if (!unit || typeof value !== 'number' || value <= 0) return printValue(value);
  return exactSize(value * unit).replace(/\D$/, ' $&iB');
}

function changeOfValue(name: string, from: Value, offered: Value, side: Side): Omit<Change, 'of'> | undefined {
  const to = !side.margin ? offered : typeof offered === 'number' ? offered + side.margin : undefined;
  const [a, b] = [numberOf(from), numberOf(to)];
  const areNumbers = a !== undefined && b !== undefined && typeof to !== 'boolean';
  if (!areNumbers && (typeof from !== 'string' || typeof to !== 'string')) return undefined;
  return {
    to: literal(to),
    distance: areNumbers ? Math.abs(a - b) / (Math.abs(a) + Math.abs(b)) || 0 : DISTANCE.otherValue,
    text: `${name} ${shown(name, to)} instead of ${shown(name, from)}`,
  };
}

function changeOfAttribute(key: string, offered: Value, side: Side, pair: Pair): Change | undefined {
  const { job, machine, options } = pair;
  const position = job.layout.positions.get(key);
  if (position === undefined) return undefined;
  const from = evaluate(job.expressions[position] as Expression, job, machine, options);
  const change = changeOfValue(job.layout.names[position] as string, from, offered, side);
  return change && { ...change, of: key };
}

function changeOfConstant(clause: Expression, offered: Value, side: Side, pair: Pair): Change | undefined {
  if (keysRead(side.own).length) return undefined;
  const name = printExpression(side.other).replace(/^(target|other)\.(?=\w+$)/i, '');
  const change = changeOfValue(name, evaluate(side.own, pair.job, undefined, pair.options), offered, side);
  return change && { ...change, of: clause, to: side.reworded(change.to) };
}

/** For a clause of the job that the machine fails: ask for what the machine has, or do without the clause. */
export function toMeetOwn(clause: Expression, pair: Pair): Change {
  for (const side of sidesOf(clause)) {
    const offered = evaluate(side.other, pair.job, pair.machine, pair.options);
    const key = keyNamed(side.own, pair.job, OWN_SCOPES);
    const change = key ? changeOfAttribute(key, offered, side, pair) : changeOfConstant(clause, offered, side, pair);
    if (change) return change;
  }
  return { of: clause, to: literal(true), distance: DISTANCE.dropped, text: `dropping ${printExpression(clause)}` };
}

/** For a clause of the machine that the job fails. Only a limit can be met: a job cannot change who it is. */
export function toMeetOwners(clause: Expression, pair: Pair): Change | undefined {
  const { job, machine, options } = pair;
  for (const side of sidesOf(clause)) {
    const key = keyNamed(side.own, machine, OTHER_SCOPES);
    if (!key || side.isEquality || (side.own.syntax.kind === 'name' && machine.get(key))) continue;
    const change = changeOfAttribute(key, evaluate(side.other, machine, job, options), side, pair);
    if (change) return change;
  }
  return undefined;
}

export function changed(job: Ad, clauses: readonly Expression[], changes: readonly Change[]): Ad {
  const operands = clauses.map((clause) => changes.find(({ of }) => of === clause)?.to ?? clause);
  return Ad.of([
    ...job.attributes(),
    ...changes.flatMap(({ of, to }) => (typeof of === 'string' ? [[of, to] as const] : [])),
    ['Requirements', new Expression({ kind: 'logical', operator: '&&', operands })],
  ]);
}
