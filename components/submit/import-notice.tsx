import type { ReactNode } from 'react';
import { Notice } from '../ui/notice';

export function ImportNotice({ imported }: { imported: { source: string; notes: string[] } | Error }): ReactNode {
  if (imported instanceof Error)
    return (
      <Notice tone="bad" title="That could not be read">
        {imported.message}
      </Notice>
    );
  const { source, notes } = imported;
  return (
    <Notice tone="good" title={`Filled in from your ${source}`}>
      {notes.length > 0 && (
        <ul className="list-disc pl-4">
          {[...new Set(notes)].map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
    </Notice>
  );
}
