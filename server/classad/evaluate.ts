import type { Ad } from './ad';
import { compile } from './compile';
import type { Expression } from './expression';
import { Abort, Allowance, LIMITS } from './limits';
import type { Run } from './run';
import { ERROR, Scope, type Value } from './values';

export interface EvaluationOptions {
  /** Milliseconds since 1970. Without it, an expression that reads the clock is an error. */
  now?: number;
  /** Gives numbers in [0, 1). Without it, `random()` draws from a fixed sequence. */
  random?: () => number;
  /** Shared by many evaluations, it bounds their cost together. */
  allowance?: Allowance;
}

/** A reproducible source of numbers in [0, 1). */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

interface Frame {
  expression: Expression;
  scope: Scope;
  caller: Frame | undefined;
}

class Evaluation implements Run {
  private readonly allowance: Allowance;
  private depth = 0;
  private active: Frame | undefined = undefined;
  private draw: (() => number) | undefined = undefined;

  constructor(
    public scope: Scope,
    private readonly options: EvaluationOptions,
  ) {
    this.allowance = options.allowance ?? new Allowance();
    this.allowance.renew();
  }

  now(): number {
    if (this.options.now === undefined) throw new Abort();
    return Math.floor(this.options.now / 1000);
  }

  random(): number {
    this.draw ??= this.options.random ?? seededRandom(this.options.now ?? 0);
    return this.draw();
  }

  spend(steps: number): void {
    this.allowance.spend(steps);
  }

  follow(expression: Expression, scope: Scope): Value {
    this.spend(expression.size);
    if (expression.isLiteral) return expression.value;
    const caller = this.active;
    for (let frame = caller; frame; frame = frame.caller) {
      if (frame.expression === expression && frame.scope.ad === scope.ad && frame.scope.top === scope.top)
        return undefined;
    }
    this.spend(this.depth >> 3);
    this.depth += expression.height;
    if (this.depth > LIMITS.depth) throw new Abort();
    this.active = { expression, scope, caller };
    const callerScope = this.scope;
    this.scope = scope;
    const value = compile(expression)(this);
    this.scope = callerScope;
    this.active = caller;
    this.depth -= expression.height;
    return value;
  }
}

const NO_OPTIONS: EvaluationOptions = {};

/** Does some work under one set of limits. Past them, the answer is `error`. */
export function withinLimits<T>(scope: Scope, options: EvaluationOptions, work: (run: Run) => T): T | typeof ERROR {
  try {
    return work(new Evaluation(scope, options));
  } catch (error) {
    if (error instanceof Abort) return ERROR;
    throw error;
  }
}

/** The value of an expression inside the ad `my`, matched against `target`. */
export function evaluate(expression: Expression, my: Ad, target?: Ad, options: EvaluationOptions = NO_OPTIONS): Value {
  const scope = new Scope(my);
  if (target) {
    scope.other = new Scope(target);
    scope.other.other = scope;
  }
  return withinLimits(scope, options, (run) => run.follow(expression, scope));
}
