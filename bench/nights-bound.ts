import { Program, type Term } from '../server/broker/milp/program';
import { loadSolver } from '../server/broker/milp/solve';
import { boardOf, type Entry } from '../server/broker/nights/board';
import { openingsOf } from '../server/broker/nights/openings';
import type { NightProblem } from '../server/broker/nights/types';

/** A score that no plan can beat: each night is a path from slot to slot, and a request may be served in fractions. */
export async function boundOf(problem: NightProblem): Promise<number> {
  const { entries, lanes } = boardOf(problem.requests, openingsOf(problem));
  const program = new Program();
  const uses = new Map<Entry, Term[]>(entries.map((entry) => [entry, []]));
  for (const { start, end, stays } of lanes) {
    const flows = Array.from({ length: end - start }, (): Term[] => []);
    const step = (from: number, length: number, value: number): number => {
      const variable = program.real(0, 1, -value);
      flows[from - start]?.push([1, variable]);
      flows[from - start + length]?.push([-1, variable]);
      return variable;
    };
    for (let slot = start; slot < end; slot++) step(slot, 1, 0);
    for (const { entry, first, last, length } of stays) {
      for (let slot = first; slot <= last; slot++) uses.get(entry)?.push([1, step(slot, length, entry.value)]);
    }
    for (const [at, terms] of flows.entries()) program.exactly(at === 0 ? 1 : 0, ...terms);
  }
  for (const terms of uses.values()) program.atMost(1, ...terms);
  return (await loadSolver()).withModel(program.toModel(), (model) => {
    model.options.set({ output_flag: false, solver: 'ipm', run_crossover: 'off', presolve: 'off' });
    model.run();
    return -Number(model.info.get('objective_function_value'));
  });
}
