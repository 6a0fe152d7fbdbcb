/**
 * Lowest first, among places that can start a job. A machine that is over half full is filled up, the fullest first, which
 * keeps large rooms for wide jobs. Otherwise work is spread.
 */
export function fitOf(freeCpus: number, cpus: number): number {
  return freeCpus < cpus / 2 ? freeCpus - 2 ** 32 : -freeCpus;
}
