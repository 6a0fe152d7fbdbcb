import type { ReactNode } from 'react';

export function Meter({ label, value, max }: { label: string; value: number; max: number }): ReactNode {
  const percent = max ? Math.min(100, (100 * value) / max) : 0;
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.round(percent)}
      className="h-1.5 min-w-16 overflow-hidden rounded-full bg-line"
    >
      <div className="h-full rounded-full bg-bar-active transition-[width]" style={{ width: `${percent}%` }} />
    </div>
  );
}
