/**
 * Lowest first, among machines that can start a job. Those in use are filled up, the fullest first, which keeps large rooms
 * for wide jobs. Of idle ones the largest is taken.
 */
export function fitOf(freeCpus: number, cpus: number): number {
  return freeCpus < cpus ? freeCpus - 2 ** 32 : -freeCpus;
}
