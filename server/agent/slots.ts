// Divides the machine as jobs ask.
import { type JobSpec, totalMemory } from '../model/job';
import type { Gpu } from '../model/owner-policy';

export interface Capacity {
  cpus: number;
  memoryBytes: number;
  gpus: Gpu[];
}

function slotIn(room: Capacity, spec: JobSpec): Capacity | undefined {
  const { count = 0, type } = spec.gpus ?? {};
  const gpus = room.gpus.filter((gpu) => !type || gpu.type === type.toLowerCase()).slice(0, count);
  const memoryBytes = totalMemory(spec) ?? 0;
  const fits = spec.cpus <= room.cpus && memoryBytes <= room.memoryBytes && gpus.length === count;
  return fits ? { cpus: spec.cpus, memoryBytes, gpus } : undefined;
}

export class Slots {
  private readonly free: Capacity;

  constructor(readonly whole: Capacity) {
    this.free = { ...whole };
  }

  couldHold(spec: JobSpec): boolean {
    return slotIn(this.whole, spec) !== undefined;
  }

  /** Undefined while there is no room. */
  take(spec: JobSpec): Capacity | undefined {
    const slot = slotIn(this.free, spec);
    if (slot) this.occupy(slot);
    return slot;
  }

  /** For a job that is already running. */
  occupy({ cpus, memoryBytes, gpus }: Capacity): void {
    this.free.cpus -= cpus;
    this.free.memoryBytes -= memoryBytes;
    this.free.gpus = this.free.gpus.filter(({ id }) => !gpus.some((gpu) => gpu.id === id));
  }

  release({ cpus, memoryBytes, gpus }: Capacity): void {
    this.free.cpus += cpus;
    this.free.memoryBytes += memoryBytes;
    const ids = new Set([...this.free.gpus, ...gpus].map(({ id }) => id));
    this.free.gpus = this.whole.gpus.filter(({ id }) => ids.has(id));
  }
}
