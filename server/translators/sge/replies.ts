// The formats in which Grid Engine answers.
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { filtered } from '../qsub';
import { ask, unreadable } from '../shell';
import type { Conversation } from '../translator';

export interface Amount {
  name: string;
  value: string;
  /** Of what a queue offers: `hc` is a consumable of its host, `qf` a fixed limit of its own, and so on. */
  type?: string;
}

export interface Job {
  JB_job_number: string;
  JB_name?: string;
  state: string;
  /** In a queue: those that it holds there. */
  slots?: string;
  tasks?: string;
  queue_name?: string;
  hard_req_queue?: string[];
  hard_request?: Amount[];
  def_hard_request?: Amount[];
}

/** A queue on one host, named `queue@host`. */
export interface QueueInstance {
  name: string;
  qtype?: string;
  state?: string;
  slots_used?: string;
  slots_total?: string;
  arch?: string;
  resource?: Amount[];
  job_list?: Job[];
}

interface Document {
  job_info?: { queue_info?: { job_list?: Job[]; 'Queue-List'?: QueueInstance[] }; job_info?: { job_list?: Job[] } };
}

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
  const root = XMLValidator.validate(xml) === true && (parser.parse(xml) as Document).job_info;
  if (!root) throw unreadable('qstat', xml);
  return {
    jobs: [...(root.queue_info?.job_list ?? []), ...(root.job_info?.job_list ?? [])],
    queues: root.queue_info?.['Queue-List'] ?? [],
  };
}

/** The id of the job, or of each task in a row such as `2,5-9:2`. */
export function idsOf({ JB_job_number: number, tasks }: Job): string[] {
  if (!tasks) return [number];
  return tasks.split(',').flatMap((range) => {
    const [first = 0, last = first, step = 1] = range.split(/[-:]/).map(Number);
    return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, at) => `${number}.${first + at * step}`);
  });
}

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
