// Several traces as one. Job and user numbers are interleaved, so that they stay apart and their origin can be told.
import type { Trace, TraceJob } from './types';

export function combine(traces: Trace[]): Trace {
  const [first] = traces as [Trace];
  if (traces.length === 1) return first;
  const jobs = traces.flatMap((trace, at) =>
    trace.jobs.map((job) => ({ ...job, id: job.id * traces.length + at, user: (job.user + 1) * traces.length + at })),
  );
  return {
    ...first,
    processors: Math.max(...traces.map(({ processors }) => processors)),
    jobs: jobs.sort((a, b) => a.submit - b.submit),
    skipped: traces.flatMap(({ skipped }) => skipped),
  };
}

export function originOf({ id }: TraceJob, traces: number): { trace: number; id: number } {
  const own = Math.floor(id / traces);
  return { trace: id - own * traces, id: own };
}
