import { ChevronRight, Route } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Explanation } from '@/server/model/explanation';
import { Analysis, Omitted } from '../job/analysis';
import { ExpectedStart } from '../job/expected-start';
import { Checks, Score, TargetName, targetKey, VerdictBadge } from '../job/targets';
import { Code } from '../ui/code';
import { Empty } from '../ui/empty';
import { Notice } from '../ui/notice';

export function Ranking({ explanation }: { explanation: Explanation }): ReactNode {
  const { runnable, summary, rows, analysis, omitted } = explanation;
  return (
    <>
      {!runnable && (
        <div className="border-b">
          <div className="p-3">
            <Notice tone="warn" title="No resource could ever run this job">
              {summary}
            </Notice>
          </div>
          <Analysis analysis={analysis} />
        </div>
      )}
      <ExpectedStart explanation={explanation} />
      {!rows.length && (
        <Empty icon={Route} title="No resource is open to you">
          Connect a login in Settings, or ask an admin to share one.
        </Empty>
      )}
      <ol aria-label="Ranking" className="divide-y">
        {rows.map((row, at) => (
          <li key={targetKey(row)}>
            <details className="group">
              <summary className="flex list-none gap-3 px-4 py-3 -outline-offset-2 hover:bg-page/70">
                <span
                  className={`flex size-5 shrink-0 items-center justify-center rounded-full text-xs font-semibold ${at === 0 && row.score !== undefined ? 'bg-accent text-on-accent' : 'bg-sunken text-muted'}`}
                >
                  {row.score === undefined ? '–' : at + 1}
                </span>
                <span className="min-w-0 flex-1">
                  <span className="flex items-start justify-between gap-2">
                    <TargetName {...row} />
                    <VerdictBadge verdict={row.verdict} />
                  </span>
                  <span className="mt-0.5 block text-xs text-muted wrap-anywhere">{row.reason}</span>
                  <span className="block text-xs">
                    <Score row={row} />
                  </span>
                </span>
                <ChevronRight className="mt-0.5 size-4 shrink-0 text-muted transition-transform group-open:rotate-90" />
              </summary>
              <div className="space-y-3 px-4 pb-4">
                <Checks row={row} />
                {row.script && <Code label={`script for ${targetKey(row)}`} text={row.script} />}
              </div>
            </details>
          </li>
        ))}
      </ol>
      <Omitted omitted={omitted} />
    </>
  );
}
