import type { ReactNode } from 'react';
import { Logo } from '../ui/logo';

/** The frame of the pages that need no account. */
export function Doorway({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="flex min-h-dvh flex-col items-center gap-8 bg-night px-4 pt-[14vh] pb-8">
      <div className="scale-125">
        <Logo />
      </div>
      <div className="w-full max-w-sm space-y-4 rounded-xl border bg-surface p-6 shadow-2xl">{children}</div>
      <p className="text-night-muted">One queue for all your clusters</p>
    </main>
  );
}
