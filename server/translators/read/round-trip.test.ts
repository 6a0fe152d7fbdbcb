import fc from 'fast-check';
import { expect, test } from 'vitest';
import { featuresOf } from '../../model/abilities';
import { arrayIndices } from '../../model/array';
import { type JobSpec, nodeCount, rankCount, totalMemory } from '../../model/job';
import { type JobFile, jobFile } from '../../model/job-file';
import { BATCH_KINDS, type BatchKind } from '../../model/kinds';
import { translators } from '..';
import { readScript } from '.';

const maybe = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const upTo = (max: number) => fc.integer({ min: 1, max });
const word = fc.stringMatching(/^[a-z]_[\w.-]{0,8}$/);

const range = fc.tuple(fc.nat(5), fc.nat(30), upTo(3)).map(([first, more, step]) => `${first}-${first + more}:${step}`);
const list = fc.uniqueArray(fc.nat(50), { minLength: 2, maxLength: 5 }).map(String);
const array = fc
  .tuple(fc.oneof(range, list), maybe(upTo(9)))
  .map(([text, limit]) => (limit ? `${text}%${limit}` : text));

/** Memory comes in whole MiB for each cpu, the finest that all systems can write. */
const resources = fc
  .record({
    nodes: maybe(upTo(4)),
    ranksPerNode: maybe(upTo(4)),
    threads: upTo(8),
    mebibytes: maybe(upTo(70_000)),
    perCpu: fc.boolean(),
  })
  .map(({ nodes, ranksPerNode, threads, mebibytes, perCpu }): JobFile => {
    const cpusPerNode = (ranksPerNode ?? 1) * threads;
    return {
      nodes,
      cpus: (nodes ?? 1) * cpusPerNode,
      ranks: ranksPerNode && ranksPerNode * (nodes ?? 1),
      ...(mebibytes && (perCpu ? { memoryPerCpu: `${mebibytes}M` } : { memory: `${mebibytes * cpusPerNode}M` })),
    };
  });

const specs = fc
  .tuple(
    resources,
    fc.record({
      name: maybe(word),
      time: maybe(upTo(3_000_000).map((seconds) => `${seconds}s`)),
      disk: maybe(upTo(99_999).map((mebibytes) => `${mebibytes}M`)),
      gpus: maybe(
        fc.oneof(
          upTo(8),
          fc.tuple(word, upTo(8)).map((parts) => parts.join(':')),
        ),
      ),
      array: maybe(array),
      partition: maybe(word),
      account: maybe(word),
      qos: maybe(word),
      rerun: fc.boolean(),
      retries: fc.nat(5),
    }),
  )
  .map(([shape, rest]) => jobFile.parse({ ...shape, ...rest, command: ['true'] }));

const indicesOf = ({ array }: JobSpec) => (array ? arrayIndices(array) : []);
const isOneRange = (spec: JobSpec) => spec.array?.ranges.length === 1;

const VALUES = {
  name: (spec) => spec.name,
  cpus: (spec) => spec.cpus,
  memory: totalMemory,
  time: (spec) => spec.timeSeconds,
  gpus: (spec) => spec.gpus,
  account: (spec) => spec.account,
  jobs: (spec) => indicesOf(spec).length || 1,
  limit: (spec) => (indicesOf(spec).length > 1 ? spec.array?.limit : undefined),
  indices: indicesOf,
  nodes: nodeCount,
  ranks: rankCount,
  memoryPerCpu: (spec) => spec.memoryPerCpuBytes,
  partition: (spec) => spec.partition,
  qos: (spec) => spec.qos,
  rerun: (spec) => spec.rerun,
  disk: (spec) => spec.diskBytes,
  retries: (spec) => spec.retries,
} satisfies Record<string, (spec: JobSpec) => unknown>;
type Name = keyof typeof VALUES;

const EVERYWHERE: Name[] = ['name', 'cpus', 'memory', 'time', 'gpus', 'account', 'jobs', 'limit'];

/** What else a system's directives can say of this job. Other arrays are numbered anew, in the body. */
const EXPRESSED: Record<BatchKind, (spec: JobSpec) => Partial<Record<Name, unknown>>> = {
  slurm: () => ({ indices: 1, nodes: 1, ranks: 1, memoryPerCpu: 1, partition: 1, qos: 1, rerun: 1 }),
  pbs: (spec) => ({
    indices: isOneRange(spec) && indicesOf(spec).length > 1,
    nodes: spec.nodes || !spec.gpus,
    ranks: 1,
    partition: 1,
    rerun: 1,
  }),
  torque: (spec) => ({
    indices: spec.array?.ranges.every(({ step }) => step === 1),
    nodes: nodeCount(spec),
    memoryPerCpu: spec.memoryPerCpuBytes,
    partition: 1,
    qos: 1,
    rerun: 1,
  }),
  sge: (spec) => ({
    indices: isOneRange(spec) && indicesOf(spec)[0],
    memoryPerCpu: spec.memoryPerCpuBytes,
    partition: 1,
    rerun: 1,
  }),
  condor: () => ({ disk: 1, retries: 1 }),
};

function directivesAlone(kind: BatchKind, file: string): string {
  const lines = file.split('\n');
  if (kind === 'condor') return lines.filter((line) => !/^(#|arguments|environment)/.test(line)).join('\n');
  return `${lines.filter((line) => /^#(SBATCH|PBS|\$) /.test(line)).join('\n')}\ntrue\n`;
}

test.each(BATCH_KINDS)('a job written for %s is read back from its directives alone', (kind) => {
  const translator = translators[kind];
  const features = translator.features({ parallelEnvironment: 'smp', gpuAttribute: 'gpu', memoryAttribute: 'h_vmem' });
  const isWritable = (spec: JobSpec) =>
    featuresOf(spec).every((feature) => features.includes(feature)) && (kind !== 'pbs' || !spec.array || spec.rerun);
  fc.assert(
    fc.property(specs.filter(isWritable), (spec) => {
      const read = readScript(directivesAlone(kind, translator.translate(spec, {})));
      const expressed = Object.entries(EXPRESSED[kind](spec)).flatMap(([name, is]) => (is ? [name as Name] : []));
      const values = (of: JobSpec) => [...EVERYWHERE, ...expressed].map((name) => [name, VALUES[name](of)]);
      expect(read.kind).toBe(kind);
      expect(values(jobFile.parse(read.job))).toEqual(values(spec));
      expect(read.job.origin?.directives).toEqual([]);
    }),
    { numRuns: 150 },
  );
});

const text = fc
  .string({ unit: fc.constantFrom(...`ab "'\\#=,;$é`), maxLength: 8 })
  .filter((one) => !/\$[$(]/.test(one));

test('arguments and variables come back from a submit file as they were', () => {
  fc.assert(
    fc.property(fc.array(text, { maxLength: 4 }), text, (words, value) => {
      const spec = jobFile.parse({ command: ['prog', ...words], env: { V: value } });
      const { job } = readScript(translators.condor.translate(spec, {}));
      expect(job.command?.slice(1)).toEqual(spec.command);
      expect(job.env?.V).toBe(value);
    }),
  );
});

test.each([
  ['slurm', '#SBATCH -C "a&b" --comment "say \\"hi\\"" --gres=gpu:1,lscratch:10 --exclusive'],
  ['pbs', '#PBS -l select=2:ncpus=4:model=bro -l place=scatter:excl -W group_list=g -m abe'],
  ['torque', '#PBS -l nodes=2:ppn=4:avx -l naccesspolicy=singlejob'],
  ['sge', '#$ -l arch=lx-amd64 -P project -soft -l fast -hard'],
  ['condor', 'executable = /bin/true\n+Group = "a b"\nrequirements = HasFoo\nqueue'],
] as const)('kept directives survive a trip through %s, and reach no other system', (kind, script) => {
  const spec = jobFile.parse(readScript(script).job);
  const kept = spec.origin?.directives ?? [];
  expect(kept.length).toBeGreaterThan(1);
  const again = readScript(directivesAlone(kind, translators[kind].translate(spec, {})));
  expect(again.job.origin?.directives).toEqual(expect.arrayContaining(kept));

  const other = kind === 'slurm' ? 'pbs' : 'slurm';
  expect(readScript(directivesAlone(other, translators[other].translate(spec, {}))).job.origin?.directives).toEqual([]);
});
