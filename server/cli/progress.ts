import { Transform } from 'node:stream';
import { SingleBar } from 'cli-progress';
import { formatSize } from '../model/units';

const QUIET_BELOW_BYTES = 16 * 1024 * 1024;

/** Shows a bar on a terminal while `work` runs. It is handed a maker of streams that count what passes through. */
export async function withProgress<Result>(
  label: string,
  totalBytes: number,
  work: (counter: () => Transform) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: `${label} [{bar}] {value} of {total}, {eta_formatted} left`,
    formatValue: (value, _, type) => (type === 'value' || type === 'total' ? formatSize(value) : String(value)),
    clearOnComplete: true,
    linewrap: true,
  });
  if (totalBytes >= QUIET_BELOW_BYTES) bar.start(totalBytes, 0);
  const counter = (): Transform =>
    new Transform({
      transform(chunk: Buffer, _, pass) {
        bar.increment(chunk.length);
        pass(null, chunk);
      },
    });
  return work(counter).finally(() => bar.stop());
}
