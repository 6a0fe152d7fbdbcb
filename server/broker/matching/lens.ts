import { type Ad, ANY_KEY, CLOCK_KEY, keysRead } from '../../classad';
import type { Definitions } from './definitions';
import { obtain } from './obtain';
import { Partition } from './partition';

/** Jobs that look the same through a lens. */
export interface JobGroup {
  /** All that can be read when one of these jobs meets any machine. */
  readonly keys: readonly string[];
  readonly readsClock: boolean;
}

/** A set of attributes, and the jobs as they look when nothing else is seen of them. */
export class Lens {
  private readonly jobs: Partition;
  /** For each class of jobs its group, or a wider lens if their definitions lead to more attributes. */
  private readonly found: (JobGroup | Lens)[] = [];
  private readonly readsClock: boolean;

  constructor(
    readonly keys: readonly string[],
    private readonly lenses: Lenses,
  ) {
    this.jobs = new Partition(keys);
    this.readsClock = keys.includes(CLOCK_KEY) || keys.includes(ANY_KEY);
  }

  groupOf(job: Ad): JobGroup {
    const index = this.jobs.classOf(job);
    if (index === this.found.length) this.found.push(this.examine(job));
    const found = this.found[index] as JobGroup | Lens;
    return found instanceof Lens ? found.groupOf(job) : found;
  }

  private examine(job: Ad): JobGroup | Lens {
    this.lenses.entries += this.keys.length;
    const lens = this.lenses.widened(this, job);
    return lens === this ? { keys: this.keys, readsClock: this.readsClock } : lens;
  }
}

/** One lens for each set of attributes. */
export class Lenses {
  /** Definitions of jobs that are remembered. */
  entries = 0;
  private readonly known = new Map<string, Lens>();

  constructor(private readonly definitions: Definitions) {}

  /** The lens on some attributes, and on all that the machines' definitions of them lead to. */
  on(start: Iterable<string>): Lens {
    const keys = this.definitions.closure(start);
    return obtain(this.known, keys.join('\0'), () => new Lens(keys, this));
  }

  /** A lens that also shows what the job's definitions lead to. */
  widened(lens: Lens, job: Ad): Lens {
    const keys = new Set(lens.keys);
    for (const key of keys) {
      const definition = job.get(key);
      if (definition && !definition.isLiteral) for (const read of keysRead(definition)) keys.add(read);
    }
    return keys.size === lens.keys.length ? lens : obtain(this.known, [...keys].join('\0'), () => this.on(keys));
  }
}
