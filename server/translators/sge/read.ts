import { addOption, type DirectiveStyle, type OptionReader, readOptions } from '../read/directives';
import type { Reader } from '../read/reader';
import { at, LEFT_OUT, type Reading } from '../read/reading';
import * as value from '../read/values';

// qsub chokes on a commented-out "#$HOME/bin/tool"; here it is the comment that it looks like.
const STYLE: DirectiveStyle = { prefix: /^#\$(?=\s*[-‐-―−]\D)/, anywhere: true };

const FLAGS = '-clear -cwd -h -hard -help -notify -soft -terse -V -verbose -verify'.split(' ');
/** The first is a hard limit and wins. Sites make up the others, and all count for each slot. */
const MEMORY =
  'h_vmem s_vmem virtual_free vf mem_free mf m_mem_free mfree h_data h_rss mem rmem tmem memory ram ram_free mem_per_core mem_req mem_requested mem_reserve vmem';
const GPUS = 'gpu gpus ngpu ngpus gpu_card num_gpus';
const resources = (names: string): string[] => names.split(' ').map((name) => `-l ${name}`);

const readOption: OptionReader = (name, { next, peek }) => {
  const values = FLAGS.includes(name) ? [] : [next()];
  if (name === '-pe' || (name === '-binding' && /^(env|pe|set)$/.test(values[0] ?? ''))) values.push(next());
  // A list may have spaces after its commas.
  while (/^-[lqv]$/.test(name) && /^[^-]/.test(peek() ?? '')) values.push(next());
  return [{ name, values }];
};

export const sgeReader: Reader = {
  style: STYLE,
  extensions: ['sge'],
  signs: /\$\{?(SGE_|NSLOTS\b|PE_HOSTFILE\b)/,
  commands: ['qsub', 'qstat', 'qdel', 'qalter', 'qacct', 'gerun'],
  read(script, reading) {
    addOptions(script, reading);
    value.takeJobName(reading, '-N');
    const slots = takeSlots(script, reading);
    takeMemory(reading);
    takeGpus(reading, slots);
    takeTime(reading);
    takeArray(reading);
    value.takePartition(reading, '-q');
    reading.set({ account: reading.takeName('-A') });
    value.takeWorkdir(reading, ['-wd', '-cwd']);
    value.takeRerun(reading, '-r');
    for (const variables of reading.takeAll('-v')) value.addVariables(reading, variables);
    reading.leaveOut(['-o', '-e', '-j'], LEFT_OUT.streams);
    reading.leaveOut('-i', LEFT_OUT.input);
    reading.leaveOut('-V', LEFT_OUT.environment);
    reading.leaveOut('-notify', LEFT_OUT.signal);
    reading.leaveOut('-h -b -C -w -now -sync -shell -terse -verify -help -ckpt -@'.split(' '), LEFT_OUT.control);
    reading.set({ script: withShell(script, reading.take('-S', value.shellPath)) });
  },
};

function addOptions(script: string, reading: Reading): void {
  const options = [...readOptions(script, STYLE, readOption, reading)];
  let soft = false;
  for (const option of options.slice(options.findLastIndex(({ name }) => name === '-clear') + 1)) {
    const { name, values, line } = option;
    if (name === '-soft' || name === '-hard') soft = name === '-soft';
    else if (soft && (name === '-l' || name === '-q')) {
      reading.add({ name: '-soft', value: '', line, text: `-soft ${name} ${value.joinList(values)} -hard` });
    } else addOption(reading, option, ['-l']);
  }
}

/** Grid Engine runs the script with the shell of -S, whatever its first line says. */
function withShell(script: string, shell: string | undefined): string {
  const [firstLine = ''] = /^#!.*/.exec(script) ?? [];
  const name = shell?.split('/').at(-1) ?? '';
  // /bin/sh is bash at most sites, so a script that names bash relies on it.
  const agrees = firstLine.split(/[\s/!]/).some((word) => word === name || (name === 'sh' && word === 'bash'));
  if (!shell || agrees) return script;
  return `#!${shell}${firstLine ? '' : '\n'}${script.slice(firstLine.length)}`;
}

/** Sites name their parallel environments, so whether slots may spread over nodes has to be judged. */
function takeSlots(script: string, reading: Reading): number {
  const slots = reading.take('-pe', (request, from) => {
    const [, name = '', least = '', most] = /^(.*) (\d*)(?:-(\d*))?(?:,[\d,-]+)?$/.exec(request) ?? [];
    if (!least && !most) throw new RangeError('expected a name and a number of slots, such as -pe smp 4');
    const cpus = value.count(least || '1');
    const oneNode = /smp|openmp(?!i)|omp(?!i)|thread|shared|shm|serial|local|single|onenode/i.test(name);
    const spreads =
      !oneNode && (/mpi|orte|mvapich|^dc|^ib/i.test(name) || /\b(mpirun|mpiexec|PE_HOSTFILE)\b/.test(script));
    const where = spreads ? 'on any number of nodes' : 'on one node';
    if (cpus > 1 || most !== undefined) reading.note(`read as ${cpus} cpus ${where}`, from);
    reading.set(value.shapeFields({ cpus, ranks: spreads ? cpus : 1 }));
    return cpus;
  });
  return slots ?? 1;
}

/** 1G is 2^30 bytes, but 1g is 10^9. */
function size(text: string): number {
  if (/^infinity$/i.test(text)) return 0;
  const [, amount, prefix = ''] = /^(\d*\.?\d+)([kmgt])$/.exec(text) ?? [];
  return amount ? Math.round(Number(amount) * 1000 ** ('kmgt'.indexOf(prefix) + 1)) : value.binarySize(text, 1);
}

function takeMemory(reading: Reading): void {
  const requests = resources(MEMORY).flatMap((name) => reading.takeAll(name).slice(-1));
  const sized = requests.map((from) => ({ from, bytes: at(from, () => size(from.value)) }));
  const chosen = sized[0]?.from.name === '-l h_vmem' ? sized[0] : sized.toSorted((a, b) => b.bytes - a.bytes)[0];
  for (const { from, bytes } of sized) if (bytes !== chosen?.bytes) reading.note(LEFT_OUT.memory, from);
  reading.set({ memoryPerCpu: value.sizeField(chosen?.bytes) });
}

/** The usual `gpu` counts for each slot, like any consumable. Sites with other names mostly count for the job. */
function takeGpus(reading: Reading, slots: number): void {
  const gpus = reading.take(resources(GPUS), (amount, from) => {
    // Some sites make it a flag, or a model's name.
    if (!/^\d*\.?\d+$/.test(amount)) {
      reading.add(from);
      return /^(f|false)$/i.test(amount) ? 0 : 1;
    }
    const isPerSlot = from.name === '-l gpu' || !Number.isInteger(Number(amount));
    const inAll = Math.ceil(Number(amount) * (isPerSlot ? slots : 1) - 1e-9);
    if (isPerSlot && inAll > 1 && slots > 1) {
      reading.note(
        `read as ${inAll} GPUs, since it counts for each slot; set "gpus" if your site counts for the job`,
        from,
      );
    }
    return inAll;
  });
  // A job's GPUs are counted for each node.
  reading.set({ gpus: value.gpuField(gpus), nodes: gpus && reading.job.ranks ? 1 : undefined });
}

function seconds(text: string): number {
  if (/^infinity$/i.test(text)) return 0;
  if (!/^(\d*:\d*:\d*|\d+)$/.test(text)) throw new RangeError(`"${text}" is neither seconds nor H:MM:SS`);
  return value.clockSeconds(text.split(':'));
}

function takeTime(reading: Reading): void {
  reading.set({ time: value.timeField(reading.take('-l h_rt', seconds) ?? reading.take('-l s_rt', seconds)) });
  reading.leaveOut('-l s_rt', LEFT_OUT.signal);
}

function takeArray(reading: Reading): void {
  const limit = reading.take('-tc', value.countOrZero);
  const range = reading.take('-t', (text) => value.arrayField(text.replace(/^(\d+):(\d+)/, '$1-$2')));
  reading.set({ array: range && limit ? `${range}%${limit}` : range });
}
