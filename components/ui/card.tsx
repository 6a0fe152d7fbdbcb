import clsx from 'clsx';
import type { ReactNode } from 'react';

interface CardProps {
  title?: ReactNode;
  /** Beside the title, at the far end. */
  actions?: ReactNode;
  /** For tables and lists that run from edge to edge. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ title, actions, flush, className, children }: CardProps): ReactNode {
  return (
    <section className={clsx('min-w-0 rounded-lg border bg-surface', className)}>
      {title && (
        <div className="flex min-h-12 flex-wrap items-center justify-between gap-x-4 gap-y-1 border-b px-4 py-1.5">
          <h2 className="font-semibold">{title}</h2>
          <div className="flex flex-wrap items-center gap-2">{actions}</div>
        </div>
      )}
      <div className={clsx(!flush && 'space-y-4 p-4')}>{children}</div>
    </section>
  );
}

/** A table that scrolls sideways where the screen is too narrow for it. */
export function Table({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div className="relative overflow-x-auto" tabIndex={0}>
      <table className="data-table" aria-label={label}>
        {children}
      </table>
    </div>
  );
}

export function Columns({ names }: { names: string[] }): ReactNode {
  return (
    <thead>
      <tr>
        {names.map((name) => (
          <th key={name}>{name || <span className="sr-only">Actions</span>}</th>
        ))}
      </tr>
    </thead>
  );
}

/** Labelled values. Those that are absent are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-5 gap-y-2">
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <div key={label} className="contents">
            <dt className="text-muted">{label}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
