// Schlagkamp's program has a variable for each job and processor. Processors are interchangeable, so here they flow
// instead: a job gets its cpus from running jobs, or from queued ones that end before it starts. The optimum is the same.
import { sum } from '../../model/lists';
import type { Objective } from '../../model/satisfaction';
import { startsAlone } from './heuristic';
import { Profile } from './profile';
import { Program, type Term } from './program';
import type { QueuedJob, Snapshot, Start } from './types';

/** The solver's tolerances are absolute, so its times are in hours and stay small. */
const HOUR = 3600;

interface Variables {
  job: QueuedJob;
  earliest: number;
  latest: number;
  start: number;
  /** By machine: whether it runs there. */
  on: Map<number, number>;
  /** Flows of cpus. */
  gets: Term[];
  gives: Term[];
}

export interface Formulation {
  program: Program;
  /** The cost of a plan for each unit of the program's objective. */
  unit: number;
  /** The jobs that the solution has in time, or for tardiness all. */
  startsOf(values: ArrayLike<number>): Start[];
}

/** `ceiling` is the cost of a known plan. It narrows each job's span, on which the solver's speed depends. */
export function formulate(snapshot: Snapshot, objective: Objective, ceiling: number): Formulation {
  const program = new Program();
  const alone = startsAlone(snapshot);
  const spare = ceiling - sum(alone, ({ job, at }) => Math.max(0, at - job.dueSeconds));
  const all = alone.map(({ job, at }): Variables => {
    // A late job can run after all others at no further cost, so it is left out: it takes no machine.
    const latest = (Math.max(at, job.dueSeconds) + (objective === 'late' ? 0 : spare)) / HOUR;
    const start = program.real(at / HOUR, latest);
    const on = new Map(job.machines.map((machine) => [machine, program.binary()]));
    const places = Array.from(on.values(), (there): Term => [1, there]);
    if (objective === 'tardiness')
      program.atMost(job.dueSeconds / HOUR, [1, start], [-1, program.real(0, Infinity, 1)]);
    else if (at > job.dueSeconds) program.exactly(0, ...places);
    program.exactly(1, ...places, ...(objective === 'late' ? [[1, program.binary(1)] as Term] : []));
    const gets = places.map(([, there]): Term => [-job.cpus, there]);
    return { job, earliest: at / HOUR, latest, start, on, gets, gives: [...gets] };
  });

  for (const [index, machine] of snapshot.machines.entries()) drawFrom(new Profile(machine), index, all, program);
  for (const [index, one] of all.entries()) {
    for (const other of all.slice(index + 1)) {
      const orders = [...handOver(one, other, program), ...handOver(other, one, program)];
      if (orders.length > 1) program.atMost(1, ...orders);
    }
  }
  for (const { gets, gives } of all) {
    program.exactly(0, ...gets);
    program.atMost(0, ...gives);
  }

  const startsOf = (values: ArrayLike<number>): Start[] =>
    all.flatMap(({ job, start, on }) => {
      const [machine] = [...on].find(([, there]) => (values[there] as number) > 0.5) ?? [];
      return machine === undefined ? [] : { job, machine, at: (values[start] as number) * HOUR };
    });
  return { program, unit: objective === 'late' ? 1 : HOUR, startsOf };
}

/** A job that takes cpus from a running one starts after its end. Later cpus than all jobs can use are of no help. */
function drawFrom(profile: Profile, machine: number, all: Variables[], program: Program): void {
  const takers = all.filter(({ on }) => on.has(machine));
  let wanted = sum(takers, ({ job }) => job.cpus);
  for (const { at, cpus } of profile.releases()) {
    if (wanted <= 0) return;
    wanted -= cpus;
    const flows = takers
      .filter(({ latest }) => at / HOUR <= latest)
      .map(({ job, earliest, start, on, gets }): Term => {
        const most = Math.min(cpus, job.cpus);
        const flow = program.real(0, most);
        program.atMost(0, [1, flow], [-most, on.get(machine) as number]);
        if (at / HOUR > earliest) {
          const waits = program.binary();
          program.atMost(0, [1, flow], [-most, waits]);
          program.atMost(-earliest, [at / HOUR - earliest, waits], [-1, start]);
        }
        gets.push([1, flow]);
        return [1, flow];
      });
    if (flows.length) program.atMost(cpus, ...flows);
  }
}

/** Lets cpus pass from one job to a later one on the same machine. Returns the term for that order, if it is possible. */
function handOver(first: Variables, next: Variables, program: Program): Term[] {
  const length = first.job.seconds / HOUR;
  const isTooLate = Math.round((first.earliest + length - next.latest) * HOUR * 1000) > 0;
  if (isTooLate || !first.job.machines.some((machine) => next.on.has(machine))) return [];
  const most = Math.min(first.job.cpus, next.job.cpus);
  const [precedes, flow] = [program.binary(), program.real(0, most)];
  const slack = Math.max(length, first.latest + length - next.earliest);
  program.atMost(slack - length, [1, first.start], [-1, next.start], [slack, precedes]);
  program.atMost(0, [1, flow], [-most, precedes]);
  for (const [machine, there] of first.on) {
    const alsoThere = next.on.get(machine);
    program.atMost(1, [1, precedes], [1, there], ...(alsoThere === undefined ? [] : [[-1, alsoThere] as Term]));
  }
  first.gives.push([1, flow]);
  next.gets.push([1, flow]);
  return [[1, precedes]];
}
