import { Lightbulb } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Explanation } from '@/server/model/explanation';
import { counted } from '@/server/model/units';
import { Table } from '../ui/table';

/** For a job that matches nothing: what would help, and where the targets drop out. */
export function Analysis({ analysis }: Pick<Explanation, 'analysis'>): ReactNode {
  if (!analysis?.targets || !analysis.clauses.length) return null;
  const { targets, clauses, suggestions } = analysis;
  return (
    <div className="space-y-3 px-4 pb-3">
      {suggestions.length > 0 && (
        <ul aria-label="Changes that would match" className="space-y-1">
          {suggestions.map((text) => (
            <li key={text} className="flex gap-2 wrap-anywhere">
              <Lightbulb className="mt-0.5 size-4 shrink-0 text-warn" />
              {text}
            </li>
          ))}
        </ul>
      )}
      <div className="rounded-md border text-xs">
        <Table label="Clauses" columns={[`Clause, on ${counted(targets, 'target')}`, 'Alone', 'Left']}>
          <tbody>
            {clauses.map(({ text, alone, remaining }, at) => (
              <tr key={at} className="*:py-1.5!">
                <td className="font-mono wrap-anywhere">{text}</td>
                <td className={alone ? 'tabular-nums' : 'font-medium text-bad'}>{alone}</td>
                <td className={remaining ? 'tabular-nums' : 'font-medium text-bad'}>{remaining}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      </div>
    </div>
  );
}

export function Omitted({ omitted }: Pick<Explanation, 'omitted'>): ReactNode {
  if (!omitted) return null;
  return <p className="border-t px-4 py-2 text-xs text-muted">Not shown: {counted(omitted, 'other machine')}</p>;
}
