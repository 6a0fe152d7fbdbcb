// Use over a period, in sums and attempt by attempt.
import { exactMoment } from '../model/calendar';
import type { CsvCell } from '../model/csv';
import type { Grouping, UsageRow } from '../model/sharing-views';
import { type Period, type UsageRecord, usageRecords } from '../store/accounting';
import { loadConfiguration } from '../store/configuration';
import type { Database } from '../store/database';
import { type UsageSum, usageSums } from '../store/usage';
import { listUsers } from '../store/users';

const HOUR_MILLISECONDS = 3_600_000;

/** Rounds away the noise of adding fractions, and keeps a second's work from becoming zero. */
const rounded = (hours: number): number => Number(hours.toFixed(6));

function hoursWithin({ from, to }: Period, { startedAt, endedAt }: UsageRecord): number {
  return Math.max(0, Math.min(endedAt ?? Date.now(), to) - Math.max(startedAt, from)) / HOUR_MILLISECONDS;
}

/** Users and their departments as they are now. */
async function loadOwners(db: Database): Promise<Map<string, { name: string; email: string; departments: string[] }>> {
  const { policy } = await loadConfiguration(db);
  const users = await listUsers(db);
  const owners = new Map(users.map(({ id, name, email }) => [id, { name, email, departments: [] as string[] }]));
  for (const { name, users } of policy.departments)
    for (const id of new Set(users)) owners.get(id)?.departments.push(name);
  return owners;
}

/** The heaviest first. A user in several departments counts in each. */
export async function usageBy(db: Database, period: Period, grouping: Grouping): Promise<UsageRow[]> {
  const owners = await loadOwners(db);
  const rows = new Map<string, UsageRow>();
  for (const sum of await usageSums(db, period)) {
    const owner = owners.get(sum.ownerId);
    const keys = {
      user: [sum.ownerId],
      project: [sum.project ?? ''],
      department: owner?.departments.length ? owner.departments : [''],
      resource: [sum.resource],
    }[grouping];
    for (const key of keys) {
      const row = rows.get(key) ?? emptyRow(grouping === 'user' ? (owner?.name ?? '') : key);
      rows.set(key, row);
      add(row, sum);
    }
  }
  return [...rows.values()].sort((a, b) => b.cpuHours - a.cpuHours);
}

function emptyRow(name: string): UsageRow {
  const hours = { cpuHours: 0, gpuHours: 0, requestedHours: 0, usedHours: 0 };
  return { name, attempts: 0, ...hours, requestedMemoryBytes: 0, usedMemoryBytes: 0 };
}

function add(row: UsageRow, sum: UsageSum): void {
  row.attempts += sum.attempts;
  row.cpuHours += sum.cpuSeconds / 3600;
  row.gpuHours += sum.gpuSeconds / 3600;
  row.requestedHours += sum.requestedSeconds / 3600;
  row.usedHours += sum.usedSeconds / 3600;
  row.requestedMemoryBytes += sum.requestedMemoryBytes;
  row.usedMemoryBytes += sum.usedMemoryBytes;
}

/** A table, some rows at a time. */
export type Table = AsyncGenerator<CsvCell[][]>;

export async function* usageTable(db: Database, period: Period, grouping: Grouping): Table {
  const columns = [
    'attempts',
    'cpuHours',
    'gpuHours',
    'requestedHours',
    'usedHours',
    'requestedMemoryBytes',
    'usedMemoryBytes',
  ] as const;
  const rows = await usageBy(db, period, grouping);
  yield [[grouping, ...columns], ...rows.map((row) => [row.name, ...columns.map((key) => rounded(row[key]))])];
}

const ATTEMPT_COLUMNS =
  'job name user email departments project queue resource started ended cause cpus gpus cpuHours ' +
  'requestedSeconds usedSeconds usedCpuSeconds requestedMemoryBytes usedMemoryBytes';

export async function* attemptTable(db: Database, period: Period, ownerId?: string): Table {
  const owners = await loadOwners(db);
  const cellsOf = (record: UsageRecord): CsvCell[] => {
    const { job, name, project, queue, resource, startedAt, endedAt, cpus, gpus, outcome } = record;
    const owner = owners.get(record.ownerId);
    const { wallSeconds, cpuSeconds, maxMemoryBytes } = outcome?.usage ?? {};
    return [
      ...[job, name, owner?.name, owner?.email, owner?.departments.join(' '), project, queue, resource],
      ...[exactMoment(startedAt), endedAt && exactMoment(endedAt), outcome?.cause],
      ...[cpus, gpus, rounded(cpus * hoursWithin(period, record))],
      ...[record.timeSeconds, wallSeconds, cpuSeconds, record.memoryBytes, maxMemoryBytes],
    ];
  };
  yield [ATTEMPT_COLUMNS.split(' ')];
  for await (const page of usageRecords(db, period, ownerId)) yield page.map(cellsOf);
}
