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
