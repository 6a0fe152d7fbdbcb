import { describeStart, type Explanation, type TargetRow } from '../../model/explanation';
import { counted, formatDuration } from '../../model/units';
import { api } from '../client';
import { type Cell, type JsonOption, print, table } from '../output';

const HEADER = ['TARGET', 'VERDICT', 'RANK', 'FINISH IN', 'CHECK', 'NEEDED', 'OFFERED', 'REASON'];

export async function why(id: string, options: JsonOption & { all?: boolean }): Promise<void> {
  const explanation = await api.jobs.why.query({ id });
  print(options, explanation, ({ summary, rows, omitted, analysis }) =>
    [
      summary,
      describeStart(explanation),
      rows.length && table([HEADER, ...rows.flatMap((row) => lines(row, options.all))]),
      omitted && `Not shown: ${counted(omitted, 'other machine')}`,
      analysis?.targets && analysis.clauses.length && clauseTable(analysis),
      analysis?.suggestions.map((text) => `${text}.`).join('\n'),
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
}

function clauseTable({ targets, clauses }: NonNullable<Explanation['analysis']>): string {
  const header = [`CLAUSE, ON ${counted(targets, 'target').toUpperCase()}`, 'ALONE', 'LEFT'];
  return table([header, ...clauses.map(({ text, alone, remaining }) => [text, alone, remaining])]);
}

/** The target's own line holds its first check. */
function lines({ resource, target, verdict, rank, score, reason, checks }: TargetRow, all = false): Cell[][] {
  const failed = checks.filter(({ ok }) => !ok);
  const shown = all || !failed.length ? checks : failed;
  const [first = ['', '', ''], ...rest] = shown.map(({ what, needed, offered, ok }) => [
    ok ? what : `${what} (fails)`,
    needed,
    offered,
  ]);
  const finish = score === undefined ? undefined : formatDuration(score);
  return [
    [`${resource}/${target}`, verdict, rank, finish, ...first, reason],
    ...rest.map((check) => ['', '', '', '', ...check]),
  ];
}
