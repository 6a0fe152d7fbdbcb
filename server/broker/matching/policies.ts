import { type Expression, keysRead } from '../../classad';
import { obtain } from './obtain';
import { Rows } from './rows';

/** Expressions of different machines that read the same attributes, and so tell jobs apart in the same way. */
export class Policy {
  /** The machines that have such an expression. */
  readonly rows: Rows = new Rows();
  /** By row. */
  readonly expressions: Map<number, Expression> = new Map();

  constructor(readonly keys: readonly string[]) {}
}

const ids = new WeakMap<Expression, string>();
const idOf = (expression: Expression): string => keysRead(expression).join('\0');

/** The machines' own clauses, or their ranks. However many are distinct, they make few policies. */
export class Policies {
  private readonly byKeys = new Map<string, Policy>();

  all(): Policy[] {
    return [...this.byKeys.values()];
  }

  add(row: number, expression: Expression): void {
    let id = obtain(ids, expression, idOf);
    // A machine's second clause on the same attributes goes into a second policy.
    while (this.byKeys.get(id)?.rows.has(row)) id += '\0';
    const policy = obtain(this.byKeys, id, () => new Policy(keysRead(expression)));
    policy.rows.add(row);
    policy.expressions.set(row, expression);
  }

  remove(row: number): void {
    for (const [id, { rows, expressions }] of this.byKeys) {
      rows.delete(row);
      if (expressions.delete(row) && !expressions.size) this.byKeys.delete(id);
    }
  }
}
