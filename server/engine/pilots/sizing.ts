// How many pilots the waiting work calls for, and how large.
import { nodesOf } from '../../broker/target';
import type { Login, PilotWork } from '../../broker/types';
import { totalMemory } from '../../model/job';
import { groupBy, sum } from '../../model/lists';
import type { PilotSettings } from '../../model/pilots';
import { GiB, MiB } from '../../model/units';

/** What an agent needs for itself. */
const AGENT_BYTES = { used: 128 * MiB, mapped: 2 * GiB };
/** Grid Engine and PBS enforce these as limits on address space, of which Node.js maps far more than it uses. */
const ADDRESS_SPACE = /vmem$|^h_data$/;

export interface PilotSize {
  demand: string;
  ownerId: string;
  partition: string;
  firstJob: string;
  cpus: number;
  memoryBytes?: number;
  /** The part of it that is for jobs. */
  jobMemoryBytes?: number;
  timeSeconds: number;
}

/** A pilot that is out. One that `isComing` will take some of the work; the others are full, or the work would not wait. */
export interface Existing extends Pick<PilotSize, 'demand' | 'ownerId' | 'cpus'> {
  isComing: boolean;
}

/** The same for jobs that the same pilots suit. */
export const demandOf = ({ ownerId, partition, spec }: PilotWork): string =>
  JSON.stringify([ownerId, partition, spec.cpus, totalMemory(spec)]);

/** Enough for every waiting job to start, within each user's share of pilots. A user's demands take turns. */
export function newPilots(login: Login, settings: PilotSettings, work: PilotWork[], existing: Existing[]): PilotSize[] {
  const out = new Map([...groupBy(existing, ({ ownerId }) => ownerId)].map(([id, { length }]) => [id, length]));
  const wishes = [...groupBy(work, demandOf)].flatMap(([demand, group]) => {
    const first = group[0] as PilotWork;
    const coming = existing.filter((pilot) => pilot.isComing && pilot.demand === demand);
    const uncovered = sum(group, ({ jobs }) => jobs.length) - sum(coming, ({ cpus }) => cpus) / first.spec.cpus;
    return sizesFor(login, settings, first, uncovered).map((size, at) => ({ size, turn: coming.length + at }));
  });
  return wishes
    .sort((a, b) => a.turn - b.turn)
    .flatMap(({ size }) => {
      const count = out.get(size.ownerId) ?? 0;
      out.set(size.ownerId, count + 1);
      return count < settings.most ? [size] : [];
    });
}

function sizesFor(login: Login, settings: PilotSettings, work: PilotWork, jobs: number): PilotSize[] {
  const partition = login.survey?.partitions.find(({ name }) => name === work.partition);
  const [firstJob] = work.jobs;
  if (!partition || !firstJob) return [];
  const { maxCpus = Infinity, maxMemoryBytes = Infinity, maxTimeSeconds = Infinity } = partition;
  const [cpus, memory] = [work.spec.cpus, totalMemory(work.spec)];
  const agentBytes = AGENT_BYTES[ADDRESS_SPACE.test(login.settings.memoryAttribute ?? '') ? 'mapped' : 'used'];
  const members = new Set(partition.nodes);
  const widest = login.features.includes('cpus') ? Math.min(settings.cpus, maxCpus) : 1;
  const [room] = nodesOf(login)
    .filter(({ name }) => members.has(name))
    .map((node) => {
      const bytes = Math.min(node.memoryBytes ?? Infinity, maxMemoryBytes);
      const byMemory = memory ? (bytes - agentBytes) / memory : Infinity;
      const fits = node.up && node.cpus >= cpus && bytes >= (memory ?? 0);
      return {
        bytes,
        slots: fits ? Math.max(1, Math.floor(Math.min(Math.min(widest, node.cpus) / cpus, byMemory))) : 0,
      };
    })
    .sort((a, b) => b.slots - a.slots);
  if (!room?.slots) return [];

  const length = Math.min(Math.max(0, Math.ceil(jobs / room.slots)), settings.most);
  return Array.from({ length }, (_, at) => {
    const slots = Math.min(room.slots, jobs - at * room.slots);
    return {
      demand: demandOf(work),
      ownerId: work.ownerId,
      partition: partition.name,
      firstJob,
      cpus: slots * cpus,
      memoryBytes: memory && Math.min(room.bytes, slots * memory + agentBytes),
      jobMemoryBytes: memory && slots * memory,
      timeSeconds: Math.min(settings.time, maxTimeSeconds),
    };
  });
}
