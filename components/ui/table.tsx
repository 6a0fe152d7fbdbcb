import type { ReactNode } from 'react';

interface TableProps {
  label: string;
  /** The headings, with empty text over a column of actions. Without them, the children bring their own. */
  columns?: string[];
  children: ReactNode;
}

/** It scrolls sideways where the screen is too narrow for it. */
export function Table({ label, columns, children }: TableProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div className="relative overflow-x-auto" tabIndex={0}>
      <table className="data-table" aria-label={label}>
        {columns && (
          <thead>
            <tr>
              {columns.map((name) => (
                <th key={name}>{name || <span className="sr-only">Actions</span>}</th>
              ))}
            </tr>
          </thead>
        )}
        {children}
      </table>
    </div>
  );
}
