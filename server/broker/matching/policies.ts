import { type Expression, keysRead } from '../../classad';

/** Expressions of different machines that read the same attributes, and so tell jobs apart in the same way. */
export class Policy {
  /** By row. Machines without such an expression are absent. */
  readonly expressions = new Map<number, Expression>();

  constructor(readonly keys: readonly string[]) {}
}

/** The machines' own clauses, or their ranks. However many are distinct, they make few policies. */
export class Policies {
  private readonly byKeys = new Map<string, Policy>();

  all(): Iterable<Policy> {
    return this.byKeys.values();
  }

  add(row: number, expression: Expression): void {
    const keys = keysRead(expression);
    let id = keys.join('\0');
    // A machine's second clause on the same attributes goes into a second policy.
    while (this.byKeys.get(id)?.expressions.has(row)) id += '\0';
    const policy = this.byKeys.get(id) ?? new Policy(keys);
    this.byKeys.set(id, policy);
    policy.expressions.set(row, expression);
  }

  remove(row: number): void {
    for (const [id, { expressions }] of this.byKeys) {
      if (expressions.delete(row) && !expressions.size) this.byKeys.delete(id);
    }
  }
}
