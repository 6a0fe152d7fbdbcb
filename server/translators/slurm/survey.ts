import { sum } from '../../model/lists';
import type { Partition, SiteNode, Survey } from '../../model/survey';
import { MiB } from '../../model/units';
import { ask, lines, unreadable } from '../shell';
import type { Conversation } from '../translator';
import { countTasks, PLAIN_OUTPUT, rowsUnder, seconds } from './replies';

type Values = Record<string, string | undefined>;

const SEPARATOR = '--- next ---';

// A site may have no accounting, or keep it private, so only those two queries may fail.
const QUERIES = [
  'scontrol -o show partition',
  "sinfo -N -O 'NodeList:|,PartitionName:|,StateLong:|,CPUsState:|,Memory:|,AllocMem:|,Gres:|,GresUsed:|,Features:'",
  "squeue -a -t PD -o '%i|%P|%C|%r'",
  'config=$(scontrol show config); printf "%s\\n" "$config"',
  `cluster=$(printf '%s\\n' "$config" | sed -n 's/^ClusterName *= *//p')
sacctmgr -nP show assoc user="$(id -un)" cluster="$cluster" format=Account,MaxSubmit,DefaultQOS,QOS 2>/dev/null || :`,
  'sacctmgr -nP show qos format=Name,MaxSubmitPU,MaxWall,MaxTRES 2>/dev/null || :',
  'id -Gn',
];

const cells = (text: string): string[][] => lines(text).map((line) => line.split('|'));
const pairs = (text: string, pattern: RegExp): Values =>
  Object.fromEntries([...text.matchAll(pattern)].map(([, name, value]) => [name, value]));
const list = (text = ''): string[] => text.split(',').filter((item) => item && item !== '(null)');

/** The tightest of some limits, among which Slurm has words and blanks for none. */
function least(...limits: (string | number | undefined)[]): number | undefined {
  const set = limits.map(Number).filter((limit) => limit > 0);
  return set.length ? Math.min(...set) : undefined;
}

const inBytes = (mebibytes: number | undefined): number | undefined => mebibytes && mebibytes * MiB;

export function* survey(): Conversation<Survey> {
  const reply = yield* ask(`${PLAIN_OUTPUT}\nset -e\n${QUERIES.join(`\necho '${SEPARATOR}'\n`)}`);
  const sections = reply.split(`${SEPARATOR}\n`);
  if (sections.length !== QUERIES.length) throw unreadable('scontrol', reply);
  const [
    partitionText = '',
    nodeText = '',
    queueText = '',
    configText = '',
    assocText = '',
    qosText = '',
    groups = '',
  ] = sections;
  const config = pairs(configText, /^(\w+) *= *(.*)$/gm);
  if (!config.MaxArraySize) throw unreadable('scontrol', configText);
  const nodeRows = rowsUnder('NODELIST', 'sinfo', nodeText);
  const waiting = rowsUnder('JOBID', 'squeue', queueText).filter((row) =>
    /^(Resources|Priority|None|Nodes)/.test(row[3] ?? ''),
  );
  const associations = cells(assocText);
  const accounts = associations.flatMap(([account]) => account ?? []);
  const qos = new Map(cells(qosText).map((row) => [row[0], row]));

  const partitions = lines(partitionText)
    .map((line) => pairs(line, /(\w+)=(\S*)/g))
    .filter((values) => values.PartitionName && mayUse(values, groups.trim().split(' '), accounts))
    .map((values) => partitionOf({ ...config, ...values }, nodeRows, waiting, qos.get(values.QoS)));

  const submitLimits = associations.flatMap(([, own, defaultQos, allowed]) => [
    own,
    qos.get(defaultQos || list(allowed)[0])?.[1],
  ]);
  const arrayTasks = /max_array_tasks=(\d+)/.exec(config.SchedulerParameters ?? '')?.[1];
  return {
    partitions,
    nodes: [...new Map(nodeRows.map((row) => [row[0], nodeOf(row)])).values()],
    settings: {
      // Slots count from 1, and the highest index must be below MaxArraySize.
      maxArraySize: least(Math.max(1, Number(config.MaxArraySize) - 1), arrayTasks),
      maxJobs: least(config.MaxJobCount, ...submitLimits),
    },
  };
}

function mayUse(partition: Values, groups: string[], accounts: string[]): boolean {
  const allows = (allowed: string | undefined, names: string[]): boolean =>
    !allowed || allowed === 'ALL' || names.some((name) => list(allowed).includes(name));
  const notDenied = accounts.filter((account) => !list(partition.DenyAccounts).includes(account));
  return (
    partition.RootOnly !== 'YES' &&
    allows(partition.AllowGroups, groups) &&
    (!accounts.length || (notDenied.length > 0 && allows(partition.AllowAccounts, notDenied)))
  );
}

function partitionOf(values: Values, nodeRows: string[][], waiting: string[][], qos: string[] = []): Partition {
  const name = values.PartitionName ?? '';
  const [, , qosTime, qosResources = ''] = qos;
  const perJob = pairs(qosResources, /([\w/]+)=([^,]*)/g);
  const rows = nodeRows.filter((row) => row[1] === name);
  const jobs = waiting
    .filter((row) => list(row[1]).includes(name))
    .map(([id = '', , cpus]) => ({ count: countTasks(id), cpus: Number(cpus) }));
  const features = list(rows[0]?.[8]).filter((feature) => rows.every((row) => list(row[8]).includes(feature)));
  return {
    name,
    isDefault: values.Default === 'YES',
    up: values.State === 'UP',
    nodes: rows.flatMap(([node]) => node ?? []),
    maxTimeSeconds: least(seconds(values.MaxTime), seconds(qosTime)),
    maxNodes: least(values.MaxNodes, perJob.node),
    maxCpus: least(perJob.cpu),
    maxMemoryBytes: inBytes(least(values.MaxMemPerNode)),
    defaultMemoryPerCpuBytes: inBytes(least(values.DefMemPerCPU)),
    pendingJobs: sum(jobs, ({ count }) => count),
    pendingCpus: sum(jobs, ({ count, cpus }) => count * cpus),
    attributes: features.length ? { Features: features } : {},
  };
}

/** `gpu:a100:4(S:0-1),tmp:100` */
function gpusOf(gres = ''): { count: number; type?: string } {
  const found = [...gres.matchAll(/(?:^|,)gpu:(?:\(null\):|([^:,()]+):)?(\d+)(?=[(,]|$)/g)];
  const types = new Set(found.map(([, type]) => type));
  return {
    count: sum(found, ([, , count]) => Number(count)),
    type: types.size === 1 ? [...types][0] : undefined,
  };
}

function nodeOf([name = '', , state = '', cpuStates = '', memory, usedMemory, gres, usedGres]: string[]): SiteNode {
  const [, idle = 0, , cpus] = cpuStates.split('/').map(Number);
  if (!cpus) throw unreadable('sinfo', cpuStates);
  // A star marks a node that does not respond, and a dollar one under maintenance.
  const up = /^(idle|mixed|allocated|completing|planned)[^*$]*$/.test(state);
  const gpus = gpusOf(gres);
  // A node whose memory was never configured has 1 MiB.
  const memoryBytes = Number(memory) > 1 ? Number(memory) * MiB : undefined;
  return {
    name,
    up,
    cpus,
    freeCpus: up ? idle : 0,
    memoryBytes,
    freeMemoryBytes: memoryBytes && (up ? memoryBytes - Number(usedMemory) * MiB : 0),
    gpus: gpus.count,
    freeGpus: up ? gpus.count - gpusOf(usedGres).count : 0,
    gpuType: gpus.type,
  };
}
