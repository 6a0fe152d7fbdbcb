// Virtual time. One step happens at a time, and all that it sets off has settled before the next.
import { setImmediate as settled } from 'node:timers/promises';
import TinyQueue from 'tinyqueue';

const EPOCH = Date.UTC(2030, 0, 1);

class Step {
  isCancelled = false;

  constructor(
    readonly at: number,
    readonly order: number,
    readonly run: () => unknown,
    /** The life of the engine in which it was set. Undefined for the outside world. */
    readonly life?: number,
  ) {}

  unref(): this {
    return this;
  }
}

export class Clock {
  now: number = EPOCH;
  readonly trace: string[] = [];
  private readonly steps = new TinyQueue<Step>([], (a, b) => a.at - b.at || a.order - b.order);
  private count = 0;
  private life = 0;

  note(text: string): void {
    this.trace.push(`${((this.now - EPOCH) / 1000).toFixed(3).padStart(9)}  ${text}`);
  }

  /** In the outside world. */
  after(milliseconds: number, run: () => unknown): void {
    this.steps.push(new Step(this.now + milliseconds, this.count++, run));
  }

  /** In the engine's process, so that a crash cancels it. */
  setTimer(milliseconds: number, run: () => unknown): Step {
    const step = new Step(this.now + Math.max(1, Math.ceil(milliseconds)), this.count++, run, this.life);
    this.steps.push(step);
    return step;
  }

  /** Nothing that the engine waits for will ever come, which is all that SIGKILL does to it. */
  crash(): void {
    this.life++;
  }

  /** Takes the next step. Resolves with whether it was the engine's. */
  async advance(): Promise<boolean> {
    const step = this.steps.pop();
    if (!step) throw new Error('Nothing is left to happen.');
    if (step.isCancelled || (step.life ?? this.life) !== this.life) return false;
    this.now = step.at;
    step.run();
    await settled();
    return step.life !== undefined;
  }

  /** Stands in for the process's clock and timers. A commit begins with `setImmediate`, which takes `lag`. */
  async inPlaceOfTime<Result>(lag: () => number, action: () => Promise<Result>): Promise<Result> {
    const [now, timers] = [Date.now, { setTimeout, clearTimeout, setImmediate }];
    Date.now = () => this.now;
    Object.assign(globalThis, {
      setTimeout: (run: () => void, milliseconds = 0) => this.setTimer(milliseconds, run),
      setImmediate: (run: () => void) => this.setTimer(lag(), run),
      clearTimeout: (step?: Step) => step && Object.assign(step, { isCancelled: true }),
    });
    try {
      return await action();
    } finally {
      Date.now = now;
      Object.assign(globalThis, timers);
    }
  }
}
