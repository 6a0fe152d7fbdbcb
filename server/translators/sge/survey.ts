import { groupBy, largest, present, sum } from '../../model/lists';
import type { SiteSettings } from '../../model/settings';
import type { Partition, SiteNode, Survey } from '../../model/survey';
import { secondsOf } from '../qsub';
import { lines, siteWords, unreadable } from '../shell';
import type { Conversation } from '../translator';
import { askConfiguration, type Configuration } from './configuration';
import { type Amount, askQstat, bytesOf, countTasks, type Job, type QueueInstance } from './replies';

const ELEMENTS =
  'name qtype arch slots_used slots_total resource slots tasks hard_req_queue hard_request def_hard_request';

const queueOf = (instance: string): string => instance.replace(/@.*/, '');
const hostOf = (instance: string): string => instance.replace(/.*@/, '');

/** An alarm (`a`, `A`) is load, and a subordinate's suspension (`S`) is another queue's work. Neither is an outage. */
const isUp = ({ state = '' }: QueueInstance): boolean => !/[cdosuCDE]/.test(state);

export function* survey(given: SiteSettings): Conversation<Survey> {
  const allowed = yield* askAllowed();
  const configuration = yield* askConfiguration(given, new Set([...allowed].map(queueOf)));
  const { settings } = configuration;
  const resources = present(
    'slots,h_rt,s_rt,mem_total,mem_free',
    settings.memoryAttribute,
    settings.gpuAttribute,
    settings.diskAttribute,
  );
  // One listing, so that what is left and what jobs hold add up.
  const { jobs, queues } = yield* askQstat(`-f -r -s prs -u '*' -F ${resources.join(',')}`, ELEMENTS.split(' '));
  if (!queues.length) throw unreadable('qstat', 'no queues');
  const usable = new Set(queues.filter(({ name, qtype = 'B' }) => allowed.has(name) && qtype.includes('B')));
  const waiting = jobs.filter(({ state }) => /^R?qw?$/.test(state));
  const partitions = [...groupBy(usable, ({ name }) => queueOf(name))].map(([name, instances]) =>
    partitionOf(name, instances, waiting, configuration),
  );
  const nodes = [...groupBy(queues, ({ name }) => hostOf(name))].flatMap(([name, instances]) => {
    const ours = instances.filter((instance) => usable.has(instance));
    return ours.length ? nodeOf(name, ours, instances, settings) : [];
  });
  return { partitions, nodes, settings };
}

function* askAllowed(): Conversation<Set<string>> {
  const reply = yield 'qselect -U "$(id -un)"';
  if (reply.status !== 0 && !/no queues remaining/.test(reply.stderr + reply.stdout)) throw new Error(siteWords(reply));
  return new Set(lines(reply.stdout).filter((line) => line.includes('@')));
}

const find = (amounts: Amount[] | undefined, name: string | undefined): Amount | undefined =>
  amounts?.find((amount) => amount.name === name);

/** What is left of the queue's slots and of its host's, whichever is less. */
function slotsLeft({ resource, slots_total, slots_used }: QueueInstance): number {
  return Math.max(0, Number(find(resource, 'slots')?.value ?? Number(slots_total) - Number(slots_used)));
}

const openSlots = (instance: QueueInstance): number => (instance.state ? 0 : slotsLeft(instance));

function partitionOf(
  name: string,
  instances: QueueInstance[],
  waiting: Job[],
  configuration: Configuration,
): Partition {
  const { settings, environments, defaultMemoryPerCpuBytes } = configuration;
  const offers = (environment: string | undefined): boolean =>
    environments.get(name)?.includes(environment ?? '-') ?? false;
  const answering = instances.filter(({ resource }) => resource);
  const time = largest(answering, ({ resource }) =>
    Math.min(...['h_rt', 's_rt'].map((limit) => timeOf(find(resource, limit)?.value) ?? Infinity)),
  );
  // A job that names no queue may go to any.
  const pending = waiting.filter(
    ({ hard_req_queue }) => hard_req_queue?.some((asked) => [name, '*'].includes(queueOf(asked))) ?? true,
  );
  return {
    name,
    // Grid Engine has no default queue: it takes whichever fits.
    isDefault: false,
    up: instances.some(isUp),
    nodes: instances.map((instance) => hostOf(instance.name)),
    maxTimeSeconds: time > 0 && time < Infinity ? time : undefined,
    maxNodes: offers(settings.mpiEnvironment) ? undefined : 1,
    maxCpus:
      offers(settings.mpiEnvironment) || offers(settings.parallelEnvironment)
        ? sum(instances, ({ slots_total }) => Number(slots_total))
        : 1,
    defaultMemoryPerCpuBytes,
    freeCpus: sum(instances, openSlots),
    pendingJobs: sum(pending, countTasks),
    pendingCpus: sum(pending, (job) => countTasks(job) * Number(job.slots ?? 1)),
    attributes: {},
  };
}

/** Reads `[D:]H:M:S`. */
function timeOf(limit: string | undefined): number | undefined {
  const [, days = '0', rest] = /^(?:(\d+):)?(\d+:\d+:\d+)$/.exec(limit ?? '') ?? [];
  return rest ? Number(days) * 86_400 + (secondsOf(rest) ?? 0) : undefined;
}

/** qstat rounds what it prints, and a node's size must not waver with its load. */
function steady(amount: number): number {
  const unit = 2 ** Math.max(0, Math.floor(Math.log2(amount)) - 9);
  return Math.round(amount / unit) * unit;
}

/** `ours` are the host's queues that the account may use, and `all` those whose jobs take up its room. */
function nodeOf(name: string, ours: QueueInstance[], all: QueueInstance[], settings: SiteSettings): SiteNode {
  const jobs = all.flatMap(({ job_list }) => job_list ?? []);
  const offer = (resource: string | undefined): Amount | undefined =>
    ours.map((queue) => find(queue.resource, resource)).find(Boolean);
  /** qstat shows only what is left of a consumable, so the whole is that and what the jobs hold. */
  const consumable = (resource: string | undefined, per: string | undefined): [number, number] | undefined => {
    const left = ours
      .map((queue) => find(queue.resource, resource))
      .filter((amount) => /^[hq]c$/.test(amount?.type ?? ''));
    if (!left.length) return undefined;
    const held = sum(jobs, ({ hard_request, def_hard_request, slots }) => {
      const request = find(hard_request, resource) ?? find(def_hard_request, resource);
      return (bytesOf(request?.value) ?? 0) * (per === 'job' ? 1 : Number(slots));
    });
    const free = largest(left, (amount) => bytesOf(amount?.value) ?? 0);
    const whole = steady(free + held);
    return [whole, Math.min(whole, Math.round(free))];
  };
  const measured = ['mem_total', 'mem_free'].map((load) => Math.round(bytesOf(offer(load)?.value) ?? 0));
  const [memoryBytes, freeMemoryBytes] = consumable(settings.memoryAttribute, settings.memoryPer) ?? measured;
  const [gpus, freeGpus] = consumable(settings.gpuAttribute, settings.gpuPer) ?? [0, 0];
  const diskBytes = consumable(settings.diskAttribute, 'job')?.[0];
  const used = sum(all, ({ slots_used }) => Number(slots_used));
  const cpus = largest(ours, (queue) => Math.min(Number(queue.slots_total), slotsLeft(queue) + used));
  return {
    name,
    up: ours.some(isUp),
    cpus,
    freeCpus: largest(ours, openSlots),
    ...(memoryBytes && { memoryBytes, freeMemoryBytes }),
    gpus,
    freeGpus,
    ...(diskBytes && { diskBytes }),
  };
}
