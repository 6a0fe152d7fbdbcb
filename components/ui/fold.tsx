import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

interface FoldProps {
  title: string;
  summary?: string;
  /** Opens it, for content that must be seen. It then stays open until the reader folds it. */
  reveal?: boolean;
  children: ReactNode;
}

export function Fold({ title, summary, reveal, children }: FoldProps): ReactNode {
  const [revealed, setRevealed] = useState(false);
  if (reveal && !revealed) setRevealed(true);
  return (
    <details
      open={revealed}
      onToggle={(event) => setRevealed(event.currentTarget.open)}
      className="group/fold not-first:border-t"
    >
      <summary className="flex list-none items-center gap-2 px-4 py-3 -outline-offset-2">
        <ChevronRight className="size-4 shrink-0 text-muted transition-transform group-open/fold:rotate-90" />
        <span className="font-semibold whitespace-nowrap">{title}</span>
        <span className="truncate text-muted">{summary}</span>
      </summary>
      <div className="space-y-4 px-4 pt-1 pb-4">{children}</div>
    </details>
  );
}
