// The commands that hold for a whole submission, gathered from each of its jobs.
import { type Directive, LEFT_OUT, type Reading } from '../../read/reading';
import { COMMAND_KEYS } from './command';
import { isLate } from './late';
import type { Macros } from './macros';

const WHY_LEFT_OUT: [names: RegExp, why: string][] = [
  [/^(output|error|stream_(output|error)|transfer_(output|error))$/, LEFT_OUT.streams],
  [/^(transfer_output_remaps|output_destination)$/, 'left out; outputs are stored with the job, under their own names'],
  [/^(log|log_xml|hold|leave_in_queue|max_idle|noop_job|when_to_transfer_output|copy_to_spool)$/, LEFT_OUT.control],
  [/^(on_exit_|periodic_(hold|release)|retry_until|success_exit_code|remote_initialdir)/, LEFT_OUT.control],
  [/^(checkpoint_exit_code|transfer_checkpoint_files)$/, 'left out; an interrupted job starts again from its inputs'],
];

export const requestNames = (what: string): string[] => [`request_${what}`, `request${what}`, `my.request${what}`];
/** Only these may differ from job to job. */
const AMOUNTS = ['cpus', 'memory', 'disk', 'gpus'].flatMap(requestNames);

/** The names that a file refers to, and that are so the user's own macros unless they are commands too. */
export function macroNames(text: string): Set<string> {
  const calls = text.toLowerCase().matchAll(/(?:\$\w*\(|\bdefined\s)\s*([\w.]+)(?:\s*,\s*(\w+))?/g);
  return new Set([...calls].flatMap((call) => call.slice(1)));
}

export class Settings {
  /** By name and value. */
  private readonly seen = new Map<string, Map<string, Directive>>();

  constructor(private readonly macros: Macros) {}

  /** Adds the job that the macros stand at. */
  add(): void {
    for (const name of [...AMOUNTS, ...this.macros.definitions.keys()]) {
      const from = this.macros.get(name);
      if (!from || COMMAND_KEYS.includes(name)) continue;
      const values = this.seen.get(name) ?? new Map<string, Directive>();
      const value = AMOUNTS.includes(name) ? this.macros.numbered(from.value) : from.value;
      if (values.size < 2 || AMOUNTS.includes(name)) this.seen.set(name, values.set(value, { ...from, value }));
    }
  }

  handOver(reading: Reading, ownMacros: Set<string>): void {
    for (const [name, values] of this.seen) {
      const why = WHY_LEFT_OUT.find(([names]) => names.test(name))?.[1];
      for (const from of values.values()) {
        const varies = isLate(from.value) || (values.size > 1 && !AMOUNTS.includes(name));
        if (why) reading.note(why, from);
        else if (!varies) reading.add({ ...from, text: `${from.text.split(' ')[0]} = ${from.value}` });
        else if (!ownMacros.has(name)) reading.note('left out; it differs from job to job', from);
      }
    }
  }
}
