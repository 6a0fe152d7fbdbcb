import { lower, toBytes } from './bytes';
import { Expression, literal } from './expression';
import { Real, truncate } from './values';

/** The names of an ad, in order. Ads with the same names share one layout, so that each costs only its values. */
export class Layout {
  private static readonly recent = new Map<string, Layout>();
  /** The names in lower case. */
  readonly keys: readonly string[];
  /** From each key to its position. Of two that are the same, the later counts. */
  readonly positions: ReadonlyMap<string, number>;

  private constructor(readonly names: readonly string[]) {
    this.keys = names.map(lower);
    this.positions = new Map(this.keys.map((key, position) => [key, position]));
  }

  static of(names: readonly string[]): Layout {
    const id = JSON.stringify(names);
    let layout = Layout.recent.get(id);
    if (!layout) {
      if (Layout.recent.size >= 500) Layout.recent.clear();
      layout = new Layout(names);
      if (id.length < 10_000) Layout.recent.set(id, layout);
    }
    return layout;
  }
}

/** An immutable set of named expressions. */
export class Ad {
  constructor(
    readonly layout: Layout,
    readonly expressions: readonly Expression[],
  ) {}

  static of(attributes: readonly (readonly [string, Expression])[]): Ad {
    return new Ad(
      Layout.of(attributes.map(([name]) => name)),
      attributes.map(([, expression]) => expression),
    );
  }

  /** `key` is the name in lower case. */
  get(key: string): Expression | undefined {
    const position = this.layout.positions.get(key);
    return position === undefined ? undefined : this.expressions[position];
  }

  attributes(): [string, Expression][] {
    return Array.from(this.layout.positions.values(), (position) => [
      this.layout.names[position] as string,
      this.expressions[position] as Expression,
    ]);
  }
}

export const EMPTY_AD: Ad = Ad.of([]);

export type Plain = string | number | boolean | undefined | readonly Plain[];

function fromPlain(value: Plain): Expression {
  if (typeof value === 'string') return literal(toBytes(value));
  if (typeof value === 'number') {
    return literal(Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? truncate(value) : new Real(value));
  }
  if (typeof value !== 'object') return literal(value);
  return new Expression({ kind: 'list', items: value.filter((item) => item !== undefined).map(fromPlain) });
}

/** Whole numbers become integers, undefined entries are left out, and an expression wins over a value of its name. */
export function makeAd(values: Record<string, Plain>, expressions: Record<string, Expression> = {}): Ad {
  const attributes: [string, Expression][] = [];
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined) attributes.push([toBytes(name), fromPlain(value)]);
  }
  for (const [name, expression] of Object.entries(expressions)) attributes.push([toBytes(name), expression]);
  return Ad.of(attributes);
}

/** An ad's Requirements, or its Constraint, as they were called in 1998. */
export function requirementsOf(ad: Ad): Expression | undefined {
  return ad.get('requirements') ?? ad.get('constraint');
}
