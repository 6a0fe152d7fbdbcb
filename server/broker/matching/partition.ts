import { type Ad, ANY_KEY, type Expression, printExpression } from '../../classad';

/** Sorts ads into classes, numbered from 1: two are in one class if they define some attributes in the same words. */
export class Partition {
  private readonly classes = new Map<string, number>();
  /** A short stand-in for each definition, so that a long one is not copied into every signature. */
  private readonly tokens = new Map<string, string>();
  private readonly isWhole: boolean;

  constructor(private readonly keys: readonly string[]) {
    this.isWhole = keys.includes(ANY_KEY);
  }

  get size(): number {
    return this.classes.size;
  }

  /** `extra` is one more expression that must be the same. */
  classOf(ad: Ad, extra?: Expression): number {
    let signature = this.token(extra);
    if (this.isWhole) signature += JSON.stringify(ad.layout.names) + ad.expressions.map(this.token, this).join('');
    else for (const key of this.keys) signature += this.token(ad.get(key));
    let number = this.classes.get(signature);
    if (!number) {
      number = this.classes.size + 1;
      this.classes.set(signature, number);
    }
    return number;
  }

  private token(expression: Expression | undefined): string {
    if (!expression) return ',';
    const text = printExpression(expression);
    let token = this.tokens.get(text);
    if (!token) {
      token = `${this.tokens.size},`;
      this.tokens.set(text, token);
    }
    return token;
  }
}
