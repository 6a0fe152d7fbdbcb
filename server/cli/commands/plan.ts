import { type Plan, type Platform, planWorkflow, type Task } from '../../broker/planning';
import { GUESSED_SECONDS, tasksOf } from '../../broker/planning/estimates';
import { type Failure, type Outcomes, planFailures, type Recovery } from '../../broker/planning/failure';
import { readPlatform } from '../../broker/planning/platform-file';
import { isWfFormat, readWfFormat } from '../../broker/planning/wfformat';
import { invalid } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { counted } from '../../model/units';
import { ALGORITHMS, type Algorithm } from '../../model/workflow';
import { readWorkflow } from '../../model/workflow-file';
import { readUserFile } from '../files';
import { facts, type JsonOption, print, table, tell } from '../output';
import { readPackedFile } from '../packed-files';
import { located } from '../problems';

interface Options extends JsonOption {
  platform: string;
  algorithm?: Algorithm;
  compare?: boolean;
  fail?: string[];
}

const NAMED_ON_PATH = 12;

async function readTasks(file: string, platform: Platform): Promise<{ tasks: Task[]; algorithm?: Algorithm }> {
  const text = await readPackedFile(file, LIMITS.recordedWorkflowBytes);
  if (isWfFormat(text)) return { tasks: readWfFormat(text) };
  const { value, locate } = readWorkflow(text, file);
  const guessed = value.tasks.filter((task) => !task.estimateSeconds).length;
  if (guessed) tell(`Assuming up to ${GUESSED_SECONDS} s for ${counted(guessed, 'task')} without an estimate.`);
  return { tasks: await located(locate, () => tasksOf(value.tasks, platform)), algorithm: value.settings.algorithm };
}

function readFailures(texts: string[], { machines }: Platform): Failure[] {
  const failed = new Set<string>();
  return texts.map((text) => {
    const [, machine, seconds] = /^(.+)@(\d+\.?\d*)s?$/.exec(text) ?? [];
    if (!machine) throw invalid('--fail', `"${text}" is not MACHINE@SECONDS, such as ${machines[0]?.id}@120`);
    if (!machines.some(({ id }) => id === machine)) throw invalid('--fail', `the platform has no machine "${machine}"`);
    if (failed.has(machine)) throw invalid('--fail', `"${machine}" can fail only once`);
    failed.add(machine);
    return { machine, at: Number(seconds) };
  });
}

const seconds = (time: number): string => `${time.toFixed(3)} s`;
const above = (time: number, base: number): string =>
  `${time < base ? '' : '+'}${(base ? (time / base - 1) * 100 : 0).toFixed(1)}%`;

function describeBounds({ lowerBound, criticalPath: { end, tasks } }: Plan): Record<string, string> {
  const rest = tasks.length - NAMED_ON_PATH;
  const shown = rest > 0 ? tasks.toSpliced(NAMED_ON_PATH / 2, rest, `(${rest} more)`) : tasks;
  return { 'Lower bound': seconds(lowerBound), 'Critical path': `${seconds(end)}: ${shown.join(' > ')}` };
}

function describePlan(plan: Plan): string {
  const rows = plan.tasks.map(({ id, machine, start, end }) => [start.toFixed(3), end.toFixed(3), machine, id]);
  const makespan = `${seconds(plan.makespan)} (${above(plan.makespan, plan.lowerBound)} over the bound)`;
  const summary = facts({ Algorithm: plan.algorithm, Makespan: makespan, ...describeBounds(plan) });
  return `${table([['START', 'END', 'MACHINE', 'TASK'], ...rows])}\n\n${summary}`;
}

function describePlans(plans: Plan[]): string {
  const rows = plans.map(({ algorithm, makespan, lowerBound, tasks }) => [
    algorithm,
    seconds(makespan),
    above(makespan, lowerBound),
    new Set(tasks.map(({ machine }) => machine)).size,
  ]);
  return `${table([['ALGORITHM', 'MAKESPAN', 'OVER BOUND', 'MACHINES'], ...rows])}\n\n${facts(describeBounds(plans[0] as Plan))}`;
}

function describeOutcomes(all: Outcomes[]): string {
  const rows = all.flatMap(({ undisturbed, rescheduled, restarted }) => {
    const row = (response: string, { plan, repeatedTasks, lostSeconds }: Recovery): string[] => [
      plan.algorithm,
      response,
      seconds(plan.makespan),
      above(plan.makespan, undisturbed.makespan),
      String(repeatedTasks),
      seconds(lostSeconds),
    ];
    return [
      [undisturbed.algorithm, 'no failure', seconds(undisturbed.makespan)],
      row('reschedule', rescheduled),
      row('restart', restarted),
    ];
  });
  return table([['ALGORITHM', 'CASE', 'MAKESPAN', 'DELAY', 'TASKS RUN AGAIN', 'WORK LOST'], ...rows]);
}

/** The rescheduled plan, with the figures of the three cases. */
function outcomesJson({ undisturbed, rescheduled, restarted }: Outcomes): object {
  const figures = ({ plan, ...losses }: Recovery): object => ({ makespan: plan.makespan, ...losses });
  return {
    ...rescheduled.plan,
    undisturbed: { makespan: undisturbed.makespan },
    rescheduled: figures(rescheduled),
    restarted: figures(restarted),
  };
}

export async function planCommand(file: string, options: Options): Promise<void> {
  const platform = readPlatform(await readUserFile(options.platform), options.platform);
  const failures = readFailures(options.fail ?? [], platform);
  await located(
    (problem) => ({ ...problem, file }),
    async () => {
      const { tasks, algorithm = 'best' } = await readTasks(file, platform);
      const algorithms = options.compare ? ALGORITHMS : [options.algorithm ?? algorithm];
      const oneOrAll = (values: object[]): unknown => (options.compare ? values : values[0]);
      if (failures.length) {
        const outcomes = algorithms.map((each) => planFailures(tasks, platform, each, failures));
        print(options, oneOrAll(outcomes.map(outcomesJson)), () => describeOutcomes(outcomes));
      } else {
        const plans = algorithms.map((each) => planWorkflow(tasks, platform, { algorithm: each }));
        print(options, oneOrAll(plans), () =>
          options.compare ? describePlans(plans) : describePlan(plans[0] as Plan),
        );
      }
    },
  );
}
