import { analyse } from '../../simulator/analysis';
import { DEPENDENCE_COLUMNS, dependenceRows, factsOf } from '../../simulator/analysis/report';
import { WEEKDAYS } from '../../simulator/analysis/rhythm';
import { FORMATS } from '../../simulator/figures';
import { facts, type JsonOption, print, table } from '../output';
import { located } from '../problems';
import { readTrace } from '../traces';

const LONGEST_BAR = 40;

export async function analyseCommand(file: string, options: JsonOption & { processors?: number }): Promise<void> {
  const trace = await readTrace(file, options.processors);
  const result = await located(
    (problem) => ({ ...problem, file }),
    () => analyse(trace),
  );
  print(options, result, (analysis) =>
    [
      ...Object.entries(factsOf(analysis)).map(([title, values]) => `${title.toUpperCase()}\n${facts(values)}`),
      table([DEPENDENCE_COLUMNS.map((name) => name.toUpperCase()), ...dependenceRows(analysis)]),
      bars('HOUR', analysis.rhythm.hoursOfDay, (hour) => `${hour}:00`.padStart(5, '0')),
      bars('DAY', analysis.rhythm.weekdays, (day) => WEEKDAYS[day]),
    ].join('\n\n'),
  );
}

function bars(title: string, shares: number[], label: (at: number) => string | undefined): string {
  const bar = (share: number): string => '#'.repeat(Math.round((LONGEST_BAR * share) / Math.max(...shares)));
  return table([[title, 'JOBS'], ...shares.map((share, at) => [label(at), FORMATS.share(share), bar(share)])]);
}
