import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { CALLS } from './worker';

type Calls = typeof CALLS;

/** A thread, started at the first call, that takes one call after another. */
export class Astronomer {
  private readonly inTurn = pLimit(1);
  private worker: Worker | undefined;

  ask<Name extends keyof Calls>(name: Name, ...input: Parameters<Calls[Name]>): Promise<ReturnType<Calls[Name]>> {
    return this.inTurn(async () => {
      this.worker ??= new Worker(new URL('./astronomer.js', import.meta.url));
      this.worker.postMessage({ name, input });
      try {
        return (await once(this.worker, 'message'))[0];
      } catch (error) {
        this.worker = undefined;
        throw error;
      }
    });
  }

  stop(): Promise<void> {
    return this.inTurn(async () => void (await this.worker?.terminate()));
  }
}
