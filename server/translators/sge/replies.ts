// The formats in which Grid Engine answers.
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { z } from 'zod';
import { countIndices, listIndices } from '../index-lists';
import { filtered } from '../qsub';
import { ask, unreadable } from '../shell';
import type { Conversation } from '../translator';

const optionalText = z.string().optional();

const amount = z.object({
  name: z.string(),
  value: z.string().default(''),
  /** Of what a queue offers: `hc` is a consumable of its host, `qf` a fixed limit of its own, and so on. */
  type: optionalText,
});
export type Amount = z.output<typeof amount>;

const job = z.object({
  JB_job_number: z.string(),
  JB_name: optionalText,
  state: z.string(),
  /** In a queue: those that it holds there. */
  slots: optionalText,
  tasks: optionalText,
  queue_name: optionalText,
  hard_req_queue: z.array(z.string()).optional(),
  hard_request: z.array(amount).optional(),
  def_hard_request: z.array(amount).optional(),
});
export type Job = z.output<typeof job>;
const jobList = z.array(job).optional();

/** A queue on one host, named `queue@host`. */
const queueInstance = z.object({
  name: z.string(),
  qtype: optionalText,
  state: optionalText,
  slots_used: optionalText,
  slots_total: optionalText,
  arch: optionalText,
  resource: z.array(amount).optional(),
  job_list: jobList,
});
export type QueueInstance = z.output<typeof queueInstance>;

/** An empty element is read as empty text. */
const section = z.preprocess(
  (content) => content || {},
  z.object({ job_list: jobList, 'Queue-List': z.array(queueInstance).optional() }),
);
const listing = z.object({ job_info: z.object({ queue_info: section, job_info: section }) });

const LISTS = ['job_list', 'Queue-List', 'resource', 'hard_req_queue', 'hard_request', 'def_hard_request'];

const parser = new XMLParser({
  ignoreAttributes: (name) => name !== 'name' && name !== 'type',
  attributeNamePrefix: '',
  textNodeName: 'value',
  parseTagValue: false,
  processEntities: false,
  isArray: (name) => LISTS.includes(name),
});

/** Runs qstat and keeps only these elements, since a full listing is large and may hold what XML forbids. */
export function* askQstat(options: string, elements: string[]): Conversation<{ jobs: Job[]; queues: QueueInstance[] }> {
  const kept = ['job_info', 'queue_info', 'Queue-List', 'job_list', 'JB_job_number', 'state', ...elements];
  const xml = yield* ask(filtered(`qstat -xml ${options}`, `^ *</?(${kept.join('|')})[ />]`));
  const root = XMLValidator.validate(xml) === true && listing.safeParse(parser.parse(xml)).data?.job_info;
  if (!root) throw unreadable('qstat', xml);
  return {
    jobs: [...(root.queue_info.job_list ?? []), ...(root.job_info.job_list ?? [])],
    queues: root.queue_info['Queue-List'] ?? [],
  };
}

/** The id of the job, or of each task in a row such as `2,5-9:2`. */
export function idsOf({ JB_job_number: number, tasks }: Job): string[] {
  return tasks ? listIndices(tasks).map((index) => `${number}.${index}`) : [number];
}

export const countTasks = ({ tasks }: Job): number => (tasks ? countIndices(tasks) : 1);

export type Settings = Partial<Record<string, string>>;

/** Reads the `name value` lines of qconf, qacct and `qstat -j`. A line with the name `first` starts a record. */
export function parseSettings(text: string, first: string): Settings[] {
  const records: Settings[] = [];
  for (const [, name = '', value] of text.replace(/\\\n\s*/g, '').matchAll(/^(\w+):?[ \t]+(.*)$/gm)) {
    if (name === first) records.push({});
    const record = records.at(-1);
    if (record) record[name] = value?.trim();
  }
  return records;
}

/** `1G` is 2^30 bytes and `1g` is 10^9. */
export function bytesOf(size: string | undefined): number | undefined {
  const [, amount, prefix = ''] = /^(\d+(?:\.\d*)?)([kmgtKMGT]?)B?$/.exec(size ?? '') ?? [];
  if (!amount) return undefined;
  const power = prefix ? 'kmgt'.indexOf(prefix.toLowerCase()) + 1 : 0;
  return Number(amount) * (/[a-z]/.test(prefix) ? 1000 : 1024) ** power;
}
