// Several traces as one. Job and user numbers are interleaved, so that they stay apart and their origin can be told.
import type { Trace, TraceJob, Workload } from './types';

function renumbered({ id, user }: TraceJob, trace: number, traces: number): Pick<TraceJob, 'id' | 'user'> {
  return { id: id * traces + trace, user: (user + 1) * traces + trace };
}

export function combine(traces: Trace[]): Trace {
  const [first] = traces as [Trace];
  if (traces.length === 1) return first;
  const jobs = traces.flatMap((trace, at) =>
    trace.jobs.map((job) => ({ ...job, ...renumbered(job, at, traces.length) })),
  );
  return {
    ...first,
    processors: Math.max(...traces.map(({ processors }) => processors)),
    jobs: jobs.sort((a, b) => a.submit - b.submit),
    skipped: traces.flatMap(({ skipped }) => skipped),
  };
}

/** For workloads that make their jobs, which are renumbered in place. */
export function combineWorkloads(workloads: Workload[]): Workload {
  const [first] = workloads as [Workload];
  if (workloads.length === 1) return first;
  const nextAt = (): number => Math.min(...workloads.map((workload) => workload.nextAt()));
  return {
    nextAt,
    take() {
      const at = workloads.findIndex((workload) => workload.nextAt() === nextAt());
      const job = (workloads[at] as Workload).take();
      return Object.assign(job, renumbered(job, at, workloads.length));
    },
    ended: (job, at) => workloads[originOf(job, workloads.length).trace]?.ended?.(job, at),
  };
}

export function originOf({ id }: TraceJob, traces: number): { trace: number; id: number } {
  const own = Math.floor(id / traces);
  return { trace: id - own * traces, id: own };
}
