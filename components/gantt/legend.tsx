import type { ReactNode } from 'react';

export function Legend({ entries }: { entries: [label: string, colour: string][] }): ReactNode {
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {entries.map(([label, background]) => (
        <li key={label} className="flex items-center gap-1.5">
          <span className="size-2.5 rounded-xs" style={{ background }} />
          {label}
        </li>
      ))}
    </ul>
  );
}
