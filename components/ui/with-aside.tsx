import type { ReactNode } from 'react';

/** A page's cards, with a narrow column beside them or, on a small screen, below. */
export function WithAside({ aside, children }: { aside: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="grid items-start gap-5 *:min-w-0 xl:grid-cols-[minmax(0,1fr)_22rem]">
      <div className="space-y-5">{children}</div>
      <div className="space-y-5">{aside}</div>
    </div>
  );
}
