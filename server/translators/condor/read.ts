import { conjuncts, printExpression, references } from '../../classad';
import { LIMITS } from '../../model/limits';
import { KiB, MiB } from '../../model/units';
import type { Reader } from '../read/reader';
import { at, type Directive, LEFT_OUT, type Reading, refusal } from '../read/reading';
import * as value from '../read/values';
import { COMMAND_KEYS, Commands } from './submit-file/command';
import { constantOf, expression, numberOf } from './submit-file/expressions';
import { isLate } from './submit-file/late';
import { Macros } from './submit-file/macros';
import { queuedJobs } from './submit-file/statements';

const WHY_LEFT_OUT: [names: RegExp, why: string][] = [
  [/^(output|error|stream_(output|error)|transfer_(output|error))$/, LEFT_OUT.streams],
  [/^(transfer_output_remaps|output_destination)$/, 'left out; outputs are stored with the job, under their own names'],
  [/^(log|log_xml|hold|leave_in_queue|max_idle|noop_job|when_to_transfer_output|copy_to_spool)$/, LEFT_OUT.control],
  [/^(on_exit_|periodic_(hold|release)|retry_until|success_exit_code|remote_initialdir)/, LEFT_OUT.control],
  [/checkpoint/, 'left out; a job that is interrupted starts again from its inputs'],
];
const whyLeftOut = (name: string): string | undefined => WHY_LEFT_OUT.find(([names]) => names.test(name))?.[1];

const request = (what: string): string[] => [`request_${what}`, `request${what}`, `my.request${what}`];
/** Where jobs differ in these, all get the most that any asks for. */
const AMOUNTS = ['cpus', 'memory', 'disk', 'gpus'].flatMap(request);
/** What every target's ad has, under HTCondor's names. */
const COMMON_ATTRIBUTE = /^(target\.)?(opsys|arch)$/i;

export const condorReader: Reader = {
  extensions: ['sub', 'submit', 'condor'],
  commands: [],
  read(text, reading) {
    const macros = new Macros(reading);
    const commands = new Commands(macros, reading);
    const settings = new Settings(text, macros, reading);
    for (const _ of queuedJobs(text, macros, reading)) {
      commands.add();
      settings.add();
    }
    if (!macros.process) throw refusal(undefined, 'queues no job: it needs a queue statement with at least one item');
    settings.handOver();

    takeAmounts(reading);
    takeRequirements(reading);
    takeVariables(reading);
    const name = reading.take(['batch_name', 'jobbatchname', 'my.jobbatchname'], (text) => text.replace(/^"|"$/g, ''));
    reading.set({ name: name?.slice(0, LIMITS.nameLength) || undefined });
    reading.set({
      time: value.timeField(reading.take(['allowed_job_duration', 'allowed_execute_duration'], numberOf)),
    });
    // Several pools limit the time by this attribute, so it stays for them.
    const pools = reading.remaining.find(({ name, value }) => name === 'my.maxruntime' && /^\d+$/.test(value));
    reading.job.time ??= value.timeField(Number(pools?.value));
    reading.set({ retries: reading.take('max_retries', (text) => Math.min(numberOf(text), LIMITS.retries)) });
    reading.set({ account: reading.takeName('accounting_group') });
    const limit = reading.take('max_materialize', numberOf);
    if (macros.process > 1) reading.set({ array: `0-${macros.process - 1}${limit ? `%${limit}` : ''}` });
    Object.assign(reading.job, commands.fields());
  },
};

/** The commands that hold for a whole submission, with each value that its jobs give them. */
class Settings {
  private readonly values = new Map<string, Map<string, Directive>>();
  /** The user's own macros, which are no commands. */
  private readonly referenced: Set<string>;

  constructor(
    text: string,
    private readonly macros: Macros,
    private readonly reading: Reading,
  ) {
    const calls = text.matchAll(/(?:\$\w*\(|\bdefined\s)\s*([\w.]+)(?:\s*,\s*(\w+))?/g);
    this.referenced = new Set([...calls].flatMap((call) => call.slice(1).map((name) => name?.toLowerCase())));
    for (const name of [...AMOUNTS, 'requirements', 'batch_name', 'machine_count']) this.referenced.delete(name);
  }

  add(): void {
    for (const name of [...AMOUNTS, ...this.macros.definitions.keys()]) {
      const from = this.macros.get(name);
      if (!from || COMMAND_KEYS.includes(name) || this.referenced.has(name)) continue;
      const seen = this.values.get(name) ?? new Map<string, Directive>();
      const text = AMOUNTS.includes(name) ? this.macros.numbered(from.value) : from.value;
      if (seen.size < 2 || AMOUNTS.includes(name)) this.values.set(name, seen.set(text, { ...from, value: text }));
    }
  }

  handOver(): void {
    for (const [name, seen] of this.values) {
      for (const from of seen.values()) {
        const varies = isLate(from.value) || (seen.size > 1 && !AMOUNTS.includes(name));
        const why = whyLeftOut(name) ?? (varies && 'left out; it differs from job to job');
        if (why) this.reading.note(why, from);
        else this.reading.add({ ...from, text: `${from.text.split(' ')[0]} = ${from.value}` });
      }
    }
  }
}

function takeAmounts(reading: Reading): void {
  const largest = (what: string, parse: (text: string) => number | undefined): number => {
    const given = reading.takeAll(request(what));
    return given.reduce((most, from) => {
      const amount = at(from, () => parse(from.value));
      if (amount === undefined) reading.add(from);
      else if (given.length > 1) reading.note('the jobs differ, and each gets the most that any asks for', from);
      return Math.max(most, amount ?? 0);
    }, 0);
  };
  /** A number with a unit, or an expression in units of `bare`. */
  const amount = (bare: number) => (text: string) => {
    if (/^[\d.]+ *[a-z]+$/i.test(text)) return value.binarySize(text, bare);
    const result = constantOf(text);
    return typeof result === 'number' ? Math.ceil(result * bare) : undefined;
  };

  const cpus = largest('cpus', amount(1)) || 1;
  const ranks = reading.take('machine_count', value.count) ?? 1;
  reading.set(ranks > 1 ? { cpus: cpus * ranks, ranks, mpi: true } : value.shapeFields({ cpus }));
  const memory = largest('memory', amount(MiB));
  reading.set(ranks > 1 ? { memoryPerCpu: value.sizeField(memory / cpus) } : { memory: value.sizeField(memory) });
  reading.set({ disk: value.sizeField(largest('disk', amount(KiB))) });
  reading.set({ gpus: value.gpuField(largest('gpus', amount(1))) });
}

/** Clauses on what all resources publish become the job's own. The others would match nothing outside a pool. */
function takeRequirements(reading: Reading): void {
  const requirements = reading.take('requirements', (text, from) => {
    const clauses = conjuncts(expression(text));
    const common = clauses.filter((clause) => references(clause).every((name) => COMMON_ATTRIBUTE.test(name)));
    const [own, kept] = [common, clauses.filter((clause) => !common.includes(clause))].map((list) =>
      list.map((clause) => `(${printExpression(clause)})`).join(' && '),
    );
    if (kept) reading.add({ ...from, text: `requirements = ${kept}` });
    return own || undefined;
  });
  reading.set({ requirements });
}

function takeVariables(reading: Reading): void {
  reading.take('getenv', (text, from) => {
    if (/^(true|yes|t)$|[*!]/i.test(text)) reading.note(LEFT_OUT.environment, from);
    else if (!/^(false|no|f)$/i.test(text)) value.addVariables(reading, from, text.split(/[\s,;]+/).filter(Boolean));
  });
}
