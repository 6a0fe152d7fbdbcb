import clsx from 'clsx';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { TONES } from './badge';

const ICONS = { neutral: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof ICONS;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = 'neutral', title, action, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === 'bad' ? 'alert' : 'status'}
      className={clsx('flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg px-3.5 py-2.5', TONES[tone])}
    >
      <div className="flex min-w-0 flex-1 basis-64 gap-2.5">
        <Icon className="mt-0.5 size-4 shrink-0" />
        <div className="min-w-0 flex-1 wrap-anywhere">
          {title && <p className="font-semibold">{title}</p>}
          {children && <div className="whitespace-pre-wrap text-ink">{children}</div>}
        </div>
      </div>
      {action && <div className="flex flex-wrap gap-2 text-ink">{action}</div>}
    </div>
  );
}

export function ErrorNotice({ error }: { error?: { message: string } | null }): ReactNode {
  return error && <Notice tone="bad">{error.message}</Notice>;
}

/** For an action that has no form to show its error in. */
export function toastError({ message }: { message: string }): void {
  toast.error(message, { duration: 10_000 });
}
