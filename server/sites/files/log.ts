import { type Task, taskDirectory } from '../../model/launch';
import type { LogStream } from '../../model/states';
import { quote } from '../../translators/shell';
import { gather } from '../shell/frames';
import { outputOf } from '../shell/program';
import type { Shells } from '../shell/shells';

const SIZE_LINE_BYTES = 32;

export async function readLog(
  shells: Shells,
  task: Task,
  stream: LogStream,
  offset: number,
  length: number,
): Promise<{ bytes: Buffer; size: number }> {
  if (!Number.isSafeInteger(offset) || !Number.isSafeInteger(length) || length < 0) {
    throw new RangeError('the offset and length of a log must be whole numbers');
  }
  const script = `log=${quote(`${taskDirectory(task)}/${stream}`)}
if [ ! -f "$log" ] || [ -L "$log" ]; then echo 0; exit; fi
size=$(wc -c <"$log") || exit
echo $size
from=$((${offset} < 0 ? size + ${offset} : ${offset}))
from=$((from < 0 ? 0 : from))
count=$((size - from < ${length} ? size - from : ${length}))
[ $count -le 0 ] || tail -c +$((from + 1)) "$log" | head -c $count`;
  let output: Buffer = Buffer.alloc(0);
  const receive = async (stdout: AsyncIterable<Buffer>): Promise<void> => {
    output = await gather(stdout, SIZE_LINE_BYTES + length);
  };
  outputOf(await shells.run('look', { script, receive }), `cannot read the job's ${stream}`);
  const end = output.indexOf('\n');
  return { size: Number(output.subarray(0, end).toString()), bytes: output.subarray(end + 1) };
}
