import { EMPTY_AD, type Layout } from './ad';
import { lower } from './bytes';
import { Expression, listOf, literal } from './expression';
import type { Run } from './run';
import { ERROR, int32, isInteger, List, Scope, type Value } from './values';

/** Names that stand for an ad, unless an attribute has taken them. */
export const SCOPE_NAMES: ReadonlyMap<string, (scope: Scope) => Scope | undefined> = new Map([
  ['my', (scope: Scope): Scope | undefined => scope],
  ['self', (scope) => scope],
  ['parent', (scope) => scope.parent ?? (scope.other && outside())],
  ['root', rootOf],
  ['toplevel', rootOf],
  ['target', (scope) => scope.top.other],
  ['other', (scope) => scope.top.other],
]);

/** What lies around the two ads of a match: a record with none of their attributes. */
function outside(): Scope {
  return new Scope(EMPTY_AD);
}

export function rootOf(scope: Scope): Scope {
  return scope.top.other ? outside() : scope.top;
}

const CURRENT_TIME = new Expression({ kind: 'call', name: 'time', key: 'time', args: [] });

/** The nearest ad, from this one outwards, that defines the attribute. */
function ownerOf(scope: Scope | undefined, key: string): Scope | undefined {
  while (scope && !scope.ad.get(key)) scope = scope.parent;
  return scope;
}

/** Where a name is defined, and as what, without evaluating it. A bare name is looked for in the other ad too. */
export function locate(scope: Scope, key: string, bare: boolean): [Expression, Scope] | undefined {
  const own = scope.ad.get(key);
  if (own) return [own, scope];
  if (key === 'currenttime') return [CURRENT_TIME, scope];
  const special = SCOPE_NAMES.get(key);
  const owner = special && key !== 'target' && key !== 'other' ? undefined : ownerOf(scope.parent, key);
  if (owner) return locate(owner, key, false);
  if (special) return [literal(special(scope)), scope];
  return bare && scope.other ? locate(scope.other, key, false) : undefined;
}

/** A name at one place in an expression. It meets ad after ad of one layout, so it remembers its position there. */
export class Name {
  private layout: Layout = EMPTY_AD.layout;
  private position = -1;
  private readonly isTarget: boolean;

  constructor(
    readonly key: string,
    private readonly isBare: boolean,
  ) {
    this.isTarget = key === 'target' || key === 'other';
  }

  valueIn(scope: Scope, run: Run): Value {
    const { layout, expressions } = scope.ad;
    if (layout !== this.layout) {
      this.layout = layout;
      this.position = layout.positions.get(this.key) ?? -1;
    }
    if (this.position >= 0) return run.follow(expressions[this.position] as Expression, scope);
    if (this.isTarget && !scope.parent) return scope.other;
    const found = locate(scope, this.key, this.isBare);
    return found && run.follow(found[0], found[1]);
  }
}

/** `base.name`, which on a list selects from each item. */
export function select(base: Value, name: Name, run: Run): Value {
  if (base instanceof Scope) return name.valueIn(base, run);
  const { key } = name;
  if (!(base instanceof List)) return base === undefined ? undefined : ERROR;
  const selected = base.items.map((item) => new Expression({ kind: 'select', base: item, name: key, key }));
  return listOf(selected.map((item) => run.follow(item, run.scope)));
}

export function subscript(base: Value, index: Value, run: Run): Value {
  if (base === ERROR || index === ERROR) return ERROR;
  if (base === undefined || index === undefined) return undefined;
  if (base instanceof Scope && typeof index === 'string') {
    run.spend(index.length);
    const attribute = base.ad.get(lower(index));
    return attribute && run.follow(attribute, base);
  }
  if (!(base instanceof List) || !isInteger(index)) return ERROR;
  const item = base.items[int32(index)];
  return item ? run.follow(item, base.scope ?? run.scope) : ERROR;
}
