import { Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeStart, type Prospects } from '@/server/model/explanation';

export function ExpectedStart({ explanation }: { explanation: Prospects }): ReactNode {
  const text = describeStart(explanation);
  if (!text) return null;
  return (
    <p className="flex gap-2 border-b px-4 py-3 wrap-anywhere">
      <Clock aria-hidden className="mt-0.5 size-4 shrink-0 text-muted" />
      {text}
    </p>
  );
}
