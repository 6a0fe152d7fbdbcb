import { MiB } from '../../model/units';
import { commaList, type DirectiveStyle, directiveLines, quoteWord, readOptions } from '../read/directives';
import type { Reader } from '../read/reader';
import { LEFT_OUT, type Reading, refusal } from '../read/reading';
import * as value from '../read/values';
import { readSbatchOption } from './options';

const STYLE: DirectiveStyle = { prefix: /^#SBATCH(?=[\s-]|$)/ };

const CONTROL = '--hold --wait --test-only --parsable --wrap --clusters --uid --gid --help --usage --version'.split(
  ' ',
);

export const slurmReader: Reader = {
  style: STYLE,
  extensions: ['slurm', 'sbatch', 'sl'],
  signs: /\$\{?SLURM_/,
  commands: ['sbatch', 'scontrol', 'squeue', 'sacct', 'scancel', 'sinfo', 'sstat', 'ibrun'],
  read(script, reading) {
    refuseComponents(script);
    for (const { name, values, line } of readOptions(script, STYLE, readSbatchOption, reading)) {
      reading.add({ name, value: values.join(''), line, text: [name, ...values.map(quoteWord)].join('=') });
    }
    value.takeJobName(reading, '--job-name');
    takeResources(reading);
    reading.set({ time: value.timeField(reading.take('--time', seconds)) });
    reading.set({ disk: value.sizeField(reading.take('--tmp', size)) });
    reading.set({ array: reading.take('--array', (list) => value.arrayField(list.replace(/^\[(.*)\]/, '$1'))) });
    value.takePartition(reading, '--partition');
    reading.set({ account: reading.takeName('--account'), qos: reading.takeName('--qos') });
    value.takeWorkdir(reading, '--chdir');
    if (reading.take(['--requeue', '--no-requeue'], (_, { name }) => name) === '--no-requeue') {
      reading.set({ rerun: false });
    }
    takeExports(reading);
    leaveOutTheRest(reading);
    reading.set({ script });
  },
};

function refuseComponents(script: string): void {
  const second = directiveLines(script, STYLE).find(({ text, ignored }) => !ignored && /^(het|pack)job\b/i.test(text));
  if (second) throw refusal(second.line, 'a heterogeneous job has no counterpart: ask for one shape of node');
}

const size = (text: string): number => value.binarySize(text, MiB);

/** A bare number is minutes, but after `days-` it is hours. */
function seconds(text: string): number {
  if (/^(-1|infinite|unlimited)$/i.test(text)) return 0;
  const [, days, first, second, third] = /^(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?$/.exec(text) ?? [];
  if (!first) throw new RangeError(`"${text}" is not minutes, MM:SS, HH:MM:SS or D-HH[:MM[:SS]]`);
  return value.clockSeconds(days || third ? [days, first, second, third] : [first, second]);
}

interface Gpus {
  count: number;
  type?: string;
}

/** `2`, `a100:2` or `a100`. */
function gpus(text: string): Gpus {
  const [, alone, type, count = '1'] = /^(?:(\d+)|([\w.-]+)(?::(\d+))?)$/.exec(text || '1') ?? [];
  if (!alone && !type) throw new RangeError(`"${text}" is not a count or one type:count`);
  return { count: value.countOrZero(alone ?? count), type };
}

/** The GPUs among the generic resources. The others stay a directive. */
function takeGres(reading: Reading): Gpus | undefined {
  return reading.take('--gres', (list, from) => {
    const GPU = /^(gres[:/])?gpu(:|$)/i;
    const items = commaList(list);
    const others = items.filter((item) => !GPU.test(item) && item !== 'none').join(',');
    if (others) reading.add({ ...from, text: `--gres=${quoteWord(others)}` });
    const wanted = items.filter((item) => GPU.test(item)).map((item) => item.replace(GPU, ''));
    return wanted.length ? gpus(wanted.join(',')) : undefined;
  });
}

function takeResources(reading: Reading): void {
  const leastNodes = reading.take('--nodes', (range, from) => {
    const [least = '', most = least] = range.split(/[-,]/);
    if (most !== least) reading.note(`read as ${least}`, from);
    return value.count(least);
  });
  const gres = takeGres(reading);
  const nodeGpus = reading.take('--gpus-per-node', gpus) ?? gres;
  const jobGpus = reading.take('--gpus', gpus);
  const taskGpus = reading.take('--gpus-per-task', gpus);
  const tasksPerNode = reading.take('--ntasks-per-node', value.count);
  const gpusInAll = jobGpus?.count ?? (nodeGpus?.count ?? 0) * (leastNodes ?? 1);

  const tasksPerGpu = reading.take('--ntasks-per-gpu', value.count) ?? 0;
  const impliedByGpus = tasksPerGpu * gpusInAll || (taskGpus && Math.floor(gpusInAll / taskGpus.count));
  const ranks =
    reading.take('--ntasks', value.count) ??
    (tasksPerNode ? tasksPerNode * (leastNodes ?? 1) : impliedByGpus || (leastNodes ?? 1));

  // Where nothing fixes the number of nodes it stays open, unless GPUs have to be counted for each.
  const filled = tasksPerNode && Math.ceil(ranks / tasksPerNode);
  const byGpus = (jobGpus ?? taskGpus) && (nodeGpus?.count ? Math.ceil(gpusInAll / nodeGpus.count) : 1);
  const nodes = leastNodes ? Math.min(leastNodes, ranks) : filled || byGpus;
  const spread = nodes ?? 1;
  const gpusPerNode = nodeGpus?.count ?? Math.ceil((jobGpus?.count ?? (taskGpus?.count ?? 0) * ranks) / spread);

  const cpusPerGpu = reading.take('--cpus-per-gpu', value.count) ?? 0;
  const leastCpus = Math.max(cpusPerGpu * gpusPerNode, reading.take('--mincpus', value.count) ?? 0) * spread;
  const cpusPerRank = Math.max(reading.take('--cpus-per-task', value.count) ?? 1, Math.ceil(leastCpus / ranks));
  reading.set(value.shapeFields({ cpus: ranks * cpusPerRank, nodes, ranks }));
  reading.set({ gpus: value.gpuField(gpusPerNode, nodeGpus?.type ?? jobGpus?.type ?? taskGpus?.type) });
  takeMemory(reading, gpusPerNode);
}

function takeMemory(reading: Reading, gpusPerNode: number): void {
  const NAMES = ['--mem', '--mem-per-cpu', '--mem-per-gpu'];
  const given = reading.remaining.filter(({ name }) => NAMES.includes(name));
  const clash = given.find(({ name }) => name !== given[0]?.name);
  if (clash) throw refusal(clash.line, `${given[0]?.name} and ${clash.name} exclude each other: give one`);
  reading.take(NAMES, (text, from) => {
    const bytes = size(text);
    // Zero asks for all of a node's memory, which only Slurm can say.
    if (!bytes) reading.add(from);
    else if (from.name === '--mem-per-cpu') reading.set({ memoryPerCpu: value.sizeField(bytes) });
    else if (from.name === '--mem') reading.set({ memory: value.sizeField(bytes) });
    else if (gpusPerNode) reading.set({ memory: value.sizeField(bytes * gpusPerNode) });
    else throw new RangeError('the job asks for no GPU');
  });
}

function takeExports(reading: Reading): void {
  reading.take('--export', (list, from) => {
    const items = commaList(list);
    if (items.some((item) => /^all$/i.test(item)))
      reading.note(LEFT_OUT.environment, { ...from, text: '--export=ALL' });
    const variables = items.filter((item) => !/^(all|none|nil)$/i.test(item));
    value.addVariables(reading, from, variables);
  });
}

function leaveOutTheRest(reading: Reading): void {
  reading.takeAll(['--ignore-pbs', '--quiet', '--verbose']);
  reading.leaveOut(['--output', '--error', '--open-mode'], LEFT_OUT.streams);
  reading.leaveOut('--input', LEFT_OUT.input);
  reading.leaveOut(['--export-file', '--get-user-env'], LEFT_OUT.environment);
  reading.leaveOut(CONTROL, LEFT_OUT.control);
  reading.take('--signal', (signal, from) => {
    if (/^R?BR?:/i.test(signal)) reading.note(LEFT_OUT.signal, from);
    else reading.add(from);
  });
  reading.take('--dependency', (list, from) => {
    if (list === 'singleton') reading.note('left out; the job has a name of its own at the resource', from);
    else reading.add(from);
  });
}
