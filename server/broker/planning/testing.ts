import { connect } from './connect';
import { keepPrevious } from './keep';
import { latestEnd } from './network';
import type { Platform, Progress, Slot, Task } from './types';

const TOLERANCE = 1e-6;

/** Checks slots against the cost model, with none of the planner's code. */
export function faultsOf(tasks: readonly Task[], platform: Platform, slots: readonly Slot[]): string[] {
  const slotOf = new Map(slots.map((slot) => [slot.id, slot]));
  const machineOf = new Map(platform.machines.map((machine) => [machine.id, machine]));
  const faults = slots.length === tasks.length ? [] : [`${slots.length} slots for ${tasks.length} tasks`];
  for (const task of tasks) {
    const slot = slotOf.get(task.id);
    const machine = slot && machineOf.get(slot.machine);
    if (!machine) return [`${task.id} has no machine`];
    if (task.machines && !task.machines.includes(machine.id)) faults.push(`${task.id} may not use ${machine.id}`);
    if (slot.start < 0) faults.push(`${task.id} starts too early`);
    if (Math.abs(slot.end - slot.start - task.seconds / machine.speed) > TOLERANCE)
      faults.push(`${task.id} has another length`);
    for (const { id, bytes } of task.after) {
      const parent = slotOf.get(id) as Slot;
      const link = machineOf.get(parent.machine)?.site === machine.site ? platform.localLink : platform.remoteLink;
      const transfer = parent.machine === machine.id ? 0 : link.latencySeconds + bytes / link.bytesPerSecond;
      if (slot.start < parent.end + transfer - TOLERANCE) faults.push(`${task.id} starts before ${id} delivers`);
    }
  }
  const latest = new Map<string, Slot>();
  for (const slot of slots.toSorted((a, b) => a.start + a.end - b.start - b.end)) {
    const before = latest.get(slot.machine);
    if (before && slot.start < before.end - TOLERANCE) faults.push(`${before.id} and ${slot.id} overlap`);
    latest.set(slot.machine, slot);
  }
  return faults;
}

/** When the workflow ends if the rest keeps the previous plan's machines and order; Infinity if it cannot. */
export function makespanIfKept(tasks: readonly Task[], platform: Platform, progress: Progress): number {
  const network = connect(tasks, platform, progress);
  return keepPrevious(network) ? Math.max(latestEnd(network.nodes), latestEnd(progress.fixed)) : Infinity;
}
