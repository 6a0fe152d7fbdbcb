/** One measured figure, beside its peer's from the same run. */
export interface Row {
  measure: string;
  ours: number;
  peer?: { name: string; value: number };
  unit: string;
  target?: string;
}

const figure = (value: number): string => Number(value.toPrecision(3)).toLocaleString('en');

export function markdownTable(rows: (Row & { benchmark: string })[]): string {
  const lines = rows.map(({ benchmark, measure, ours, peer, unit, target }) => [
    benchmark,
    measure,
    `${figure(ours)} ${unit}`,
    peer ? `${figure(peer.value)} ${unit} (${peer.name})` : '',
    peer ? figure(ours / peer.value) : '',
    target ?? '',
  ]);
  return [['Benchmark', 'Measure', 'gridbroker', 'Peer', 'Ratio', 'Target'], Array(6).fill('---'), ...lines]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length * percent) / 100)] ?? NaN;
}

export const median = (values: number[]): number => percentile(values, 50);

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
