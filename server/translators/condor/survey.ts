import { z } from 'zod';
import { sum } from '../../model/lists';
import type { Attributes, SiteNode, Survey } from '../../model/survey';
import { KiB, MiB } from '../../model/units';
import { ask, lines, unreadable } from '../shell';
import type { Conversation } from '../translator';
import { number, readAds, text } from './ads';

/** Put in the pool's ad where all slots agree. */
const COMMON = { OpSys: text, Arch: text, OpSysAndVer: text, OpSysName: text, OpSysMajorVer: number };

const slotAd = z.object({
  Name: z.string(),
  State: z.string(),
  Cpus: z.number(),
  Memory: z.number(),
  GPUs: number,
  Disk: number,
  TotalSlotCpus: number,
  TotalSlotMemory: number,
  TotalSlotGPUs: number,
  FileSystemDomain: text,
  Mips: number,
  KFlops: number,
  ...COMMON,
});
type SlotAd = z.output<typeof slotAd>;

/** The pool is one partition. A job never spans slots, so each slot is a node. */
export function* survey(): Conversation<Survey> {
  const config = yield* ask('condor_config_val ARCH FILESYSTEM_DOMAIN MAX_JOBS_PER_OWNER MAX_JOBS_PER_SUBMISSION');
  const [arch = '', domain, perOwner, perSubmission] = lines(config);
  if (!/^\w+$/.test(arch) || !perSubmission) throw unreadable('condor_config_val', config);

  // condor_submit asks for its own architecture. Dynamic slots are the parts of a partitionable one that are in use.
  const usable = `OpSys == "LINUX" && Arch == "${arch}" && SlotType != "Dynamic"`;
  const listing = yield* ask(
    `condor_status -constraint '${usable}' -json -attributes ${Object.keys(slotAd.shape).join(',')}`,
  );
  const slots = listing.trim() ? readAds('condor_status', slotAd, listing) : [];
  const waiting = lines(yield* ask("condor_q -allusers -constraint 'JobStatus == 1' -af RequestCpus"));

  return {
    nodes: slots.map(nodeOf),
    partitions: [
      {
        name: 'pool',
        isDefault: true,
        up: true,
        nodes: slots.map(({ Name }) => Name),
        pendingJobs: waiting.length,
        pendingCpus: sum(waiting, (cpus) => Number(cpus) || 1),
        attributes: attributesOf(slots),
      },
    ],
    settings: {
      sharedFilesystem: slots.length > 0 && slots.every(({ FileSystemDomain }) => FileSystemDomain === domain),
      maxArraySize: Number(perSubmission) || undefined,
      maxJobs: Number(perOwner) || undefined,
    },
  };
}

/** A partitionable slot stays Unclaimed, and its Cpus, Memory and GPUs are what is left of it. */
function nodeOf(slot: SlotAd): SiteNode {
  const isFree = slot.State === 'Unclaimed' || slot.State === 'Backfill';
  return {
    name: slot.Name,
    up: slot.State !== 'Owner' && slot.State !== 'Drained',
    cpus: slot.TotalSlotCpus ?? slot.Cpus,
    freeCpus: isFree ? slot.Cpus : 0,
    memoryBytes: (slot.TotalSlotMemory ?? slot.Memory) * MiB,
    freeMemoryBytes: isFree ? slot.Memory * MiB : 0,
    gpus: slot.TotalSlotGPUs ?? slot.GPUs ?? 0,
    freeGpus: isFree ? (slot.GPUs ?? 0) : 0,
    diskBytes: slot.Disk && slot.Disk * KiB,
  };
}

function attributesOf(slots: SlotAd[]): Attributes {
  const attributes: Attributes = {};
  for (const name of Object.keys(COMMON) as (keyof typeof COMMON)[]) {
    const value = slots[0]?.[name];
    if (value !== undefined && slots.every((slot) => slot[name] === value)) attributes[name] = value;
  }
  for (const name of ['Mips', 'KFlops'] as const) {
    const slowest = slots.reduce((least, slot) => Math.min(least, slot[name] ?? Infinity), Infinity);
    if (slowest < Infinity) attributes[name] = slowest;
  }
  return attributes;
}
