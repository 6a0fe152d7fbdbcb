import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

export const ITEM =
  'flex items-center rounded-md text-night-muted -outline-offset-2 outline-signal hover:bg-white/5 hover:text-night-ink';

export function BarButton({
  icon: Icon,
  className,
  children,
  ...rest
}: ComponentProps<'button'> & { title: string; icon: LucideIcon }): ReactNode {
  return (
    <button type="button" className={clsx(ITEM, 'relative p-2.5 lg:p-1.5', className)} {...rest}>
      <Icon className="size-4" />
      {children}
    </button>
  );
}
