import { type Ad, Allowance, type Expression, evaluate, isTrue, printExpression } from '../../classad';
import { sum } from '../../model/lists';
import { counted } from '../../model/units';
import { type Change, changed, type Pair, toMeetOwn, toMeetOwners } from './changes';
import { clausesOf } from './clauses';
import { obtain } from './obtain';
import { Pool } from './pool';

export interface Suggestion {
  /** Such as `RequestMemory 48 GiB instead of 64 GiB`. All are needed together. */
  changes: string[];
  /** Those that would then match. */
  machines: number;
  text: string;
}

export interface Analysis {
  machines: number;
  matching: number;
  /** The job's clauses: the machines that meet each `alone`, and those `remaining` after it and all before it. */
  clauses: { text: string; alone: number; remaining: number }[];
  /** The clauses by which the remaining machines refuse the job, the most common first. */
  refusals: { text: string; machines: number }[];
  /** For a job that matches nothing, the smallest first. */
  suggestions: Suggestion[];
}

/** What keeps a job and one machine apart. */
interface Verdict extends Pair {
  unmet: Expression[];
  refusing: Expression[];
}

/** The changes that some machines need. */
interface Plan {
  changes: Change[];
  distance: number;
  machines: number;
}

const MOST_SUGGESTIONS = 3;
const MOST_TRIALS = 12;

/** Why a job matches the machines that it does, and what would help if there are none. */
export function analyse(job: Ad, machines: readonly Ad[], now: number): Analysis {
  const options = { now, allowance: new Allowance() };
  const failing = (clauses: Expression[], my: Ad, target: Ad): Expression[] =>
    clauses.filter((clause) => !isTrue(evaluate(clause, my, target, options)));
  const clauses = clausesOf(job);
  const verdicts = machines.map((machine): Verdict => {
    const refusing = failing(clausesOf(machine), machine, job);
    return { job, machine, options, unmet: failing(clauses, job, machine), refusing };
  });

  let remaining = verdicts;
  const table = clauses.map((clause) => {
    const meets = ({ unmet }: Verdict): boolean => !unmet.includes(clause);
    remaining = remaining.filter(meets);
    return { text: printExpression(clause), alone: verdicts.filter(meets).length, remaining: remaining.length };
  });
  const matching = remaining.filter(({ refusing }) => !refusing.length).length;
  return {
    machines: machines.length,
    matching,
    clauses: table,
    refusals: refusalsIn(remaining),
    suggestions: matching ? [] : suggest(job, clauses, verdicts, now),
  };
}

function refusalsIn(verdicts: Verdict[]): Analysis['refusals'] {
  const refusals = new Map<string, Analysis['refusals'][number]>();
  for (const { refusing } of verdicts) {
    for (const text of new Set(refusing.map(printExpression))) {
      obtain(refusals, text, () => ({ text, machines: 0 })).machines++;
    }
  }
  return [...refusals.values()].sort((a, b) => b.machines - a.machines);
}

/** Undefined if the machine refuses for a reason that the job cannot change. */
function changesFor(verdict: Verdict): Change[] | undefined {
  const needed = new Map<Change['of'], Change>();
  for (const change of [
    ...verdict.unmet.map((clause) => toMeetOwn(clause, verdict)),
    ...verdict.refusing.map((clause) => toMeetOwners(clause, verdict)),
  ]) {
    if (!change) return undefined;
    if (change.distance > (needed.get(change.of)?.distance ?? -1)) needed.set(change.of, change);
  }
  return [...needed.values()];
}

/** Fewest changes first, then the nearest to what was asked, then the one that most machines need. */
function plansFor(verdicts: Verdict[]): Plan[] {
  const plans = new Map<string, Plan>();
  for (const changes of verdicts.map(changesFor)) {
    if (!changes) continue;
    const distance = sum(changes, (change) => change.distance);
    obtain(plans, changes.map(({ text }) => text).join('\n'), () => ({ changes, distance, machines: 0 })).machines++;
  }
  return [...plans.values()].sort(
    (a, b) => a.changes.length - b.changes.length || a.distance - b.distance || b.machines - a.machines,
  );
}

/** Each plan is tried, since an attribute may also be read by clauses that held before it changed. */
function suggest(job: Ad, clauses: Expression[], verdicts: Verdict[], now: number): Suggestion[] {
  const pool = new Pool<number>();
  for (const [id, { machine }] of verdicts.entries()) pool.set(id, machine);
  const found: Plan[] = [];
  let trials = 0;
  for (const plan of plansFor(verdicts)) {
    const isInPlan = ({ of }: Change): boolean => plan.changes.some((change) => change.of === of);
    if (found.some(({ changes }) => changes.every(isInPlan))) continue;
    const machines = pool.matches(changed(job, clauses, plan.changes), now).length;
    if (machines) found.push({ ...plan, machines });
    if (found.length === MOST_SUGGESTIONS || ++trials === MOST_TRIALS) break;
  }
  return found.map(({ changes, machines }) => {
    const texts = changes.map(({ text }) => text);
    return { changes: texts, machines, text: `${texts.join(' and ')} would fit ${counted(machines, 'machine')}` };
  });
}
