import { type Ad, ANY_KEY, CLOCK_KEY, keysRead } from '../../classad';
import { Partition } from './partition';

/** Jobs that look the same through a lens. */
export interface JobGroup {
  /** Shows all that can be read when one of these jobs meets any machine. */
  readonly lens: Lens;
  readonly readsClock: boolean;
}

/** A set of attributes, and the jobs as they look when nothing else is seen of them. */
export class Lens {
  private readonly jobs: Partition;
  /** For each class of jobs its group, or a wider lens if their definitions lead to more attributes. */
  private readonly found: (JobGroup | Lens)[] = [];

  constructor(
    readonly keys: readonly string[],
    private readonly lenses: Lenses,
  ) {
    this.jobs = new Partition(keys);
  }

  groupOf(job: Ad): JobGroup {
    const index = this.jobs.classOf(job) - 1;
    this.found[index] ??= this.examine(job);
    const found = this.found[index];
    return found instanceof Lens ? found.groupOf(job) : found;
  }

  private examine(job: Ad): JobGroup | Lens {
    this.lenses.size++;
    const lens = this.lenses.on(this.keys, job);
    return lens === this ? { lens, readsClock: this.keys.includes(CLOCK_KEY) || this.keys.includes(ANY_KEY) } : lens;
  }
}

/** For each attribute, what any machine's definition of it reads. */
export class Definitions {
  private readonly reads = new Map<string, Set<string>>();

  /** Returns whether the machine reads anything new, which makes all lenses too narrow. */
  learn(machine: Ad): boolean {
    let isNew = false;
    for (const [key, position] of machine.layout.positions) {
      const expression = machine.expressions[position];
      if (!expression || expression.syntax.kind === 'literal') continue;
      const reads = this.reads.get(key) ?? new Set();
      const before = reads.size;
      for (const read of keysRead(expression)) reads.add(read);
      if (reads.size === before) continue;
      this.reads.set(key, reads);
      isNew = true;
    }
    return isNew;
  }

  /** The keys, with all that they lead to through the definitions of the machines and of a job. */
  closure(start: readonly string[], job?: Ad): string[] {
    const keys = new Set(start);
    for (const key of keys) {
      for (const read of this.reads.get(key) ?? []) keys.add(read);
      const definition = job?.get(key);
      if (definition) for (const read of keysRead(definition)) keys.add(read);
    }
    return keys.has(ANY_KEY) ? [ANY_KEY] : [...keys].sort();
  }
}

/** One lens for each set of attributes. */
export class Lenses {
  /** Classes of jobs that are remembered. */
  size = 0;
  private readonly known = new Map<string, Lens>();

  constructor(private readonly definitions: Definitions) {}

  on(start: readonly string[], job?: Ad): Lens {
    const keys = this.definitions.closure(start, job);
    const id = keys.join('\0');
    let lens = this.known.get(id);
    if (!lens) {
      lens = new Lens(keys, this);
      this.known.set(id, lens);
    }
    return lens;
  }
}
