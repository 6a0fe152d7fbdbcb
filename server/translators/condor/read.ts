import { conjuncts, printExpression, references } from '../../classad';
import { LIMITS } from '../../model/limits';
import { KiB, MiB } from '../../model/units';
import type { Reader } from '../read/reader';
import { at, LEFT_OUT, type Reading, refusal } from '../read/reading';
import * as value from '../read/values';
import { Commands } from './submit-file/command';
import { constantOf, expression, numberOf } from './submit-file/expressions';
import { Macros } from './submit-file/macros';
import { macroNames, requestNames, Settings } from './submit-file/settings';
import { queuedJobs } from './submit-file/statements';

/** What every target's ad has, under HTCondor's names. */
const COMMON_ATTRIBUTE = /^(target\.)?(opsys|arch)$/i;

export const condorReader: Reader = {
  extensions: [],
  commands: [],
  read(text, reading) {
    const macros = new Macros(reading);
    const commands = new Commands(macros, reading);
    const settings = new Settings(macros);
    for (const _ of queuedJobs(text, macros, reading)) {
      commands.add();
      settings.add();
    }
    if (!macros.process) throw refusal(undefined, 'queues no job: it needs a queue statement with at least one item');
    const ownMacros = macroNames(text);
    settings.handOver(reading, ownMacros);

    takeAmounts(reading);
    takeTime(reading);
    takeRequirements(reading);
    takeVariables(reading);
    const name = reading.take(['batch_name', 'jobbatchname', 'my.jobbatchname'], (text) => text.replace(/^"|"$/g, ''));
    reading.set({ name: name?.slice(0, LIMITS.nameLength) || undefined });
    reading.set({ retries: reading.take('max_retries', (text) => Math.min(numberOf(text), LIMITS.retries)) });
    reading.set({ account: reading.takeName('accounting_group') });
    const limit = reading.take('max_materialize', numberOf);
    if (macros.process > 1) reading.set({ array: `0-${macros.process - 1}${limit ? `%${limit}` : ''}` });
    reading.takeAll([...ownMacros]);
    Object.assign(reading.job, commands.fields());
  },
};

function takeTime(reading: Reading): void {
  const limit = reading.take(['allowed_job_duration', 'allowed_execute_duration'], numberOf);
  // Several pools limit the time by this attribute, so it stays for them.
  const attribute = reading.remaining.find(({ name, value }) => name === 'my.maxruntime' && /^\d+$/.test(value));
  reading.set({ time: value.timeField(limit ?? Number(attribute?.value)) });
}

function takeAmounts(reading: Reading): void {
  const largest = (what: string, parse: (text: string) => number | undefined): number => {
    const given = reading.takeAll(requestNames(what));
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
