import type { ReactNode } from 'react';

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2.5 text-base font-semibold tracking-tight text-night-ink">
      <svg viewBox="6 7 20 18" className="h-4.5 fill-signal" aria-hidden="true">
        <rect x="6" y="7" width="12" height="4.5" rx="2" />
        <rect x="11" y="13.75" width="15" height="4.5" rx="2" />
        <rect x="8" y="20.5" width="9" height="4.5" rx="2" />
      </svg>
      gridbroker
    </span>
  );
}
