import { validate } from '../../model/fields';
import { compare } from '../../simulator/compare';
import { OUTCOME_COLUMNS, outcomeCells } from '../../simulator/figures';
import { studyPlan } from '../../simulator/study';
import { type JsonOption, print, table } from '../output';
import { readTrace } from '../traces';

interface Options extends JsonOption {
  policies?: string;
  seeds?: string;
  processors?: number;
  add?: number;
}

export async function compareCommand(file: string, options: Options): Promise<void> {
  const { policies, seeds, processors, add } = options;
  const plan = validate(studyPlan, { policies: policies?.split(','), seeds, processors, extraProcessors: add });
  const { outcomes } = await compare(await readTrace(file, processors), plan);
  print(
    options,
    outcomes.map(({ excerpt, ...outcome }) => outcome),
    () => table([OUTCOME_COLUMNS.map((name) => name.toUpperCase()), ...outcomes.map(outcomeCells)]),
  );
}
