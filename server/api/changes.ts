import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineService } from '../engine/service';

const RETRY_MILLISECONDS = 500;
const UNKNOWN_VERSION = -1;

/** A watcher rests this many times as long as its last look took, so that costly ones leave the server time. */
const REST_FACTOR = 4;

/** One long poll on the engine, shared by all watchers and kept up only while there are any. */
export class ChangeFeed {
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  private version = UNKNOWN_VERSION;
  private ticks = 0;
  private watchers = 0;
  private polling = false;

  constructor(private readonly engine: EngineService) {}

  /** Yields at once, then after every change and at least twice a minute, until the signal. A burst yields once. */
  async *watch(signal: AbortSignal | undefined, restMilliseconds = 0): AsyncGenerator<number> {
    this.watchers++;
    void this.poll();
    try {
      while (!signal?.aborted) {
        const seen = this.ticks;
        const started = performance.now();
        yield this.version;
        await sleep(Math.max(restMilliseconds, Math.min(1000, REST_FACTOR * (performance.now() - started))), 0, {
          signal,
        });
        if (seen === this.ticks) await once(this.emitter, 'tick', { signal });
      }
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      this.watchers--;
    }
  }

  private async poll(): Promise<void> {
    if (this.polling) return;
    this.polling = true;
    while (this.watchers) {
      // While the engine is away, watchers still look: the web process stores submissions and registry changes.
      this.version = await this.engine
        .changes({ after: this.version })
        .catch(() => sleep(RETRY_MILLISECONDS, UNKNOWN_VERSION));
      this.ticks++;
      this.emitter.emit('tick');
    }
    this.polling = false;
  }
}
