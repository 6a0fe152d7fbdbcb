// The three ways to ask for cpus and memory: chunks (select), nodes (nodes, procs), and totals (ncpus, mem).
import { largest, sum } from '../../model/lists';
import { assignment, quoteWord } from '../read/directives';
import { type Directive, LEFT_OUT, type Reading, refusal } from '../read/reading';
import * as value from '../read/values';

/** So many nodes or chunks, and what each has. */
interface Group {
  count: number;
  cpus: number;
  ranks: number;
  gpus: number;
  memory: number;
}

interface Shape {
  cpus: number;
  ranks: number;
  /** Absent where the ranks may spread over any number. */
  nodes?: number;
}

const size = (text: string): number => value.binarySize(text, 1);
const total = (groups: Group[], key: 'cpus' | 'ranks' | 'gpus' | 'memory'): number =>
  sum(groups, (group) => group.count * group[key]);
const most = (groups: Group[], key: 'cpus' | 'gpus' | 'memory'): number => largest(groups, (group) => group[key]);
const countOf = (groups: Group[]): number => sum(groups, ({ count }) => count);

export function takeResources(reading: Reading): void {
  const [select, nodes] = ['-l select', '-l nodes'].map((name) => reading.remaining.find((one) => one.name === name));
  if (select && nodes)
    throw refusal(Math.max(select.line, nodes.line), 'select and nodes exclude each other: give one');
  const shape = select ? takeChunks(reading) : takeNodes(reading);
  const gpus = reading.take(['-l ngpus', '-l gpus'], value.countOrZero);
  reading.set({ gpus: value.gpuField(gpus && gpus / (shape.nodes ?? 1)) });
  takeMemory(reading, shape);
  reading.set({ disk: value.sizeField(reading.take('-l file', size)) });
}

/** Reads `2:a=1:b+3:a=2`. The items that `read` does not take stay a directive, to be added to each node or chunk. */
function takeGroups(reading: Reading, name: string, read: (take: Taker) => Omit<Group, 'count'>): Group[] {
  const groupsOf = (text: string, from: Directive): Group[] => {
    const rest = new Set<string>();
    const groups = text.split('+').map((part): Group => {
      const items = part.split(':');
      const count = /^\d+$/.test(items[0] ?? '') ? value.count(items.shift() ?? '') : 1;
      const stray = name === '-l select' && items.find((item) => item && !item.includes('='));
      if (stray) throw new RangeError(`"${stray}" is neither a count nor name=value`);
      const left = new Map(items.filter(Boolean).map((item) => [assignment(item)[0].toLowerCase(), item]));
      const group = read((key) => {
        const item = left.get(key);
        left.delete(key);
        return item && (assignment(item)[1] ?? '');
      });
      rest.add([...left.values()].join(':'));
      return { count, ...group };
    });
    const [extras, ...others] = rest;
    if (others.length || groups.some((group) => group.cpus !== groups[0]?.cpus)) {
      reading.note('its parts differ, so they were read as that many equal nodes, without their properties', from);
    } else if (extras) reading.add({ ...from, text: `${name}=1:${quoteWord(extras)}` });
    return groups;
  };
  return reading.take(name, groupsOf) ?? [];
}

type Taker = (key: string) => string | undefined;

function takeChunks(reading: Reading): Shape {
  const chunks = takeGroups(reading, '-l select', (take) => {
    const ranks = value.countOrZero(take('mpiprocs') ?? '1');
    const threads = take('ompthreads');
    if (threads) reading.set({ env: { OMP_NUM_THREADS: `${value.count(threads)}` } });
    const memory = take('mem') ?? take('vmem') ?? '0';
    return {
      cpus: value.countOrZero(take('ncpus') ?? '1'),
      ranks,
      gpus: value.countOrZero(take('ngpus') ?? '0'),
      memory: size(memory),
    };
  });
  const placement = takePlacement(reading);
  const [cpus, ranks] = [total(chunks, 'cpus'), total(chunks, 'ranks')];
  if (ranks && cpus % ranks) reading.note(`mpiprocs is left out: ${ranks} ranks cannot share ${cpus} cpus equally`);
  if (placement === 'pack' || countOf(chunks) === 1) {
    reading.set({ ...value.shapeFields({ cpus, ranks, nodes: 1 }), gpus: value.gpuField(total(chunks, 'gpus')) });
    reading.set({ memory: value.sizeField(total(chunks, 'memory')) });
    return { cpus, ranks, nodes: 1 };
  }
  // A chunk is a node, unless it is one rank that may share a node with others.
  const mayShare = placement === 'free' || (!placement && most(chunks, 'cpus') === 1);
  if (mayShare && ranks === countOf(chunks) && cpus % ranks === 0 && !most(chunks, 'gpus')) {
    reading.set(value.shapeFields({ cpus, ranks }));
    reading.set({ memoryPerCpu: value.sizeField((most(chunks, 'memory') * ranks) / cpus) });
    return { cpus, ranks };
  }
  const shape = { cpus, ranks, nodes: countOf(chunks) };
  reading.set({ ...value.shapeFields(shape), gpus: value.gpuField(most(chunks, 'gpus')) });
  const [largest, inAll] = [most(chunks, 'memory'), total(chunks, 'memory')];
  const followsCpus = largest * shape.nodes > inAll && chunks.every((one) => one.memory * cpus === inAll * one.cpus);
  reading.set(followsCpus ? { memoryPerCpu: value.sizeField(inAll / cpus) } : { memory: value.sizeField(largest) });
  return shape;
}

/** How chunks are arranged. Sharing and grouping have no counterpart, so a directive with either stays. */
function takePlacement(reading: Reading): string | undefined {
  return reading.take('-l place', (text, from) => {
    const parts = text.toLowerCase().split(':');
    const arrangement = parts.find((part) => /^(free|pack|v?scatter)$/.test(part));
    if (parts.some((part) => part !== arrangement)) reading.add(from);
    return arrangement;
  });
}

function takeNodes(reading: Reading): Shape {
  const groups = takeGroups(reading, '-l nodes', (take) => {
    const ranks = value.count(take('ppn') ?? '1');
    const cpus = ranks * value.count(take('cpp') ?? take('ncpus') ?? '1');
    return { cpus, ranks, gpus: value.countOrZero(take('gpus') ?? '0'), memory: size(take('mem') ?? '0') };
  });
  const nodes = countOf(groups);
  reading.set({ gpus: value.gpuField(most(groups, 'gpus')), memory: value.sizeField(most(groups, 'memory')) });
  const procs = reading.take(['-l procs', '-l mppwidth'], value.count) ?? 0;
  const ncpus = reading.take('-l ncpus', value.count) ?? 1;
  const ppn = reading.take('-l ppn', value.count) ?? 1;
  const cpus = Math.max(total(groups, 'cpus') + procs, ncpus, ppn * (nodes || 1));
  // On one node, ppn is how a threaded program asks for its cpus.
  const ranks = procs || nodes > 1 ? Math.max(total(groups, 'ranks'), ppn * nodes) + procs : 1;
  const shape = { cpus, ranks, nodes: procs ? undefined : nodes || 1 };
  reading.set(value.shapeFields(shape));
  return shape;
}

/** `mem` is for the whole job and `pmem` for each cpu. Virtual memory counts only where neither is given. */
function takeMemory(reading: Reading, { cpus, nodes }: Shape): void {
  for (const names of [
    ['-l mem', '-l pmem'],
    ['-l vmem', '-l pvmem'],
  ]) {
    if (reading.job.memory ?? reading.job.memoryPerCpu) reading.leaveOut(names, LEFT_OUT.memory);
    const [whole, each] = names.map((name) => reading.take(name, (text, from) => ({ bytes: size(text), from })));
    const perCpuWins = each && each.bytes * cpus >= (whole?.bytes ?? 0);
    if (each && whole) reading.note(LEFT_OUT.memory, (perCpuWins ? whole : each).from);
    if (perCpuWins) reading.set({ memoryPerCpu: value.sizeField(each.bytes) });
    else if (whole && nodes) reading.set({ memory: value.sizeField(whole.bytes / nodes) });
    else if (whole) reading.set({ memoryPerCpu: value.sizeField(whole.bytes / cpus) });
  }
}
