import { type Ad, ANY_KEY, type Expression, keysRead } from '../../classad';
import { obtain } from './obtain';

/** For each attribute, what any machine's definition of it reads. */
export class Definitions {
  private readonly reads = new Map<string, { keys: Set<string>; seen: WeakSet<Expression> }>();

  /** Returns whether the machine reads anything new, which makes all lenses too narrow. */
  learn({ layout, expressions }: Ad): boolean {
    let isNew = false;
    for (let at = 0; at < expressions.length; at++) {
      const expression = expressions[at] as Expression;
      if (expression.isLiteral) continue;
      const { keys, seen } = obtain(this.reads, layout.keys[at] as string, nothingRead);
      if (seen.has(expression)) continue;
      seen.add(expression);
      const before = keys.size;
      for (const key of keysRead(expression)) keys.add(key);
      isNew ||= keys.size > before;
    }
    return isNew;
  }

  /** The keys, with all that they lead to. Sorted. */
  closure(start: Iterable<string>): string[] {
    const keys = new Set(start);
    for (const key of keys) {
      for (const read of this.reads.get(key)?.keys ?? []) keys.add(read);
    }
    return keys.has(ANY_KEY) ? [ANY_KEY] : [...keys].sort();
  }
}

const nothingRead = () => ({ keys: new Set<string>(), seen: new WeakSet<Expression>() });
