import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export const TONES = {
  neutral: 'bg-neutral/10 text-neutral',
  active: 'bg-active/10 text-active',
  good: 'bg-good/10 text-good',
  warn: 'bg-warn/10 text-warn',
  bad: 'bg-bad/10 text-bad',
  paused: 'bg-paused/10 text-paused',
} as const;
export type Tone = keyof typeof TONES;

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, title, children }: BadgeProps): ReactNode {
  return (
    <span
      title={title}
      className={clsx(
        'inline-flex items-center gap-1 rounded px-1.5 py-0.5 align-middle text-xs font-medium tracking-normal whitespace-nowrap',
        TONES[tone],
      )}
    >
      {Icon && <Icon className="size-3" strokeWidth={2.5} />}
      {children}
    </span>
  );
}

/** For the state of a resource. */
export function DotBadge({ tone, children }: Pick<BadgeProps, 'tone' | 'children'>): ReactNode {
  return (
    <Badge tone={tone}>
      <span className="size-1.5 rounded-full bg-current" />
      {children}
    </Badge>
  );
}
