import { anneal } from './anneal';
import { heft } from './heft';
import { keepPrevious } from './keep';
import type { Network } from './network';
import { seeded } from './random';
import { queuesOf, Schedule } from './schedule';
import { sweep, sweepWork } from './sweeps';

/** Counted in steps, not seconds, so that every computer finds the same plan. */
const BUDGET = 4e7;
/** A small graph has few plans worth trying: its budget is this times the square of its size. */
const SMALL_BUDGET = 500;
const SWEEPING_SHARE = 0.25;
/** A plan that is within this share of the lower bound ends the search. */
const NEAR_ENOUGH = 1e-4;
const SEED = 0x2545f491;

/** The shortest of HEFT's plan, the previous plan and many sweeps, improved by annealing. */
export function best(network: Network, lowerBound: number, effort: number): void {
  const schedule = new Schedule(network);
  const budget = effort * Math.min(BUDGET, SMALL_BUDGET * schedule.size ** 2);
  const goal = lowerBound + NEAR_ENOUGH * (lowerBound - network.progress.now);
  const random = seeded(SEED);
  if (keepPrevious(network)) schedule.load(queuesOf(network, network.nodes));
  heft(network);
  schedule.load(queuesOf(network, network.nodes));
  schedule.work += sweepWork(schedule);
  sweep(
    schedule,
    random,
    (work) => schedule.work + work < budget * SWEEPING_SHARE && schedule.shortest.makespan > goal,
  );
  anneal(schedule, random, budget, goal);
  schedule.load(schedule.shortest.queues);
}
