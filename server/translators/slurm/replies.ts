// Forms that Slurm's commands share.
import { countIndices, listIndices } from '../index-lists';
import { unreadable } from '../shell';

/** A user's profile may set these, and they would hide jobs or shorten lists. */
export const PLAIN_OUTPUT: string = `unset SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_PRIORITY SQUEUE_QOS
unset SINFO_PARTITION SCANCEL_ACCOUNT SCANCEL_INTERACTIVE SCANCEL_NAME SCANCEL_PARTITION SCANCEL_QOS SCANCEL_STATE
export SLURM_BITSTR_LEN=0`;

/** `42_[1,5-9:2%3]` stands for several tasks. */
const SEVERAL = /^(\d+)_\[([\d,:-]+)(?:%\d+)?\]$/;

export function expandId(id: string): string[] {
  const [, job, list] = SEVERAL.exec(id) ?? [];
  return list ? listIndices(list).map((index) => `${job}_${index}`) : [id];
}

export const countTasks = (id: string): number => countIndices(SEVERAL.exec(id)?.[2] ?? '0');

/** `[D-][HH:]MM:SS[.mmm]`. Undefined for UNLIMITED and other words. */
export function seconds(text = ''): number | undefined {
  const [, days = 0, hours = 0, minutes, rest] = /^(?:(\d+)-)?(?:(\d+):)?(\d+):([\d.]+)$/.exec(text) ?? [];
  return minutes ? Number(days) * 86_400 + Number(hours) * 3600 + Number(minutes) * 60 + Number(rest) : undefined;
}

/** The rows under a header, which proves that a listing without rows is still a listing. */
export function rowsUnder(header: string, program: string, text: string): string[][] {
  const rows = text.split('\n').map((line) => line.split('|').map((cell) => cell.trim()));
  const start = rows.findIndex(([first]) => first === header);
  if (start < 0) throw unreadable(program, text);
  const body = rows.slice(start + 1).filter(([first]) => first);
  const short = body.find((row) => row.length < (rows[start]?.length ?? 0));
  if (short) throw unreadable(program, short.join('|'));
  return body;
}
