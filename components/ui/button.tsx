import clsx from 'clsx';
import { Download, LoaderCircle, type LucideIcon } from 'lucide-react';
import Link from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

const VARIANTS = {
  primary: 'border-transparent bg-accent text-on-accent hover:bg-accent/90',
  plain: 'border-edge bg-surface hover:bg-sunken',
  quiet: 'border-transparent text-muted hover:bg-ink/5 hover:text-ink',
  danger: 'border-transparent bg-bad text-surface hover:bg-bad/90',
};

interface Look {
  variant?: keyof typeof VARIANTS;
  icon?: LucideIcon;
}

export function buttonClass(variant: Look['variant'] = 'plain', className?: string): string {
  return clsx(
    'inline-flex h-8.5 shrink-0 items-center justify-center gap-1.5 rounded-md border px-3 font-medium whitespace-nowrap',
    'disabled:opacity-50 [&>svg]:size-4 [&>svg]:shrink-0',
    VARIANTS[variant],
    className,
  );
}

type ButtonProps = ComponentProps<'button'> & Look & { busy?: boolean };

export function Button({ variant, icon: Icon, busy, disabled, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" disabled={busy || disabled} className={buttonClass(variant, className)} {...rest}>
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

const SQUARE = 'size-7! px-0!';

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }): ReactNode {
  return <Button variant="quiet" aria-label={label} title={label} className={SQUARE} {...rest} />;
}

export function LinkButton({ variant, icon: Icon, children, ...rest }: ComponentProps<typeof Link> & Look): ReactNode {
  return (
    <Link {...rest} className={buttonClass(variant, rest.className)}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

/** Without children it is an icon alone, which needs a `title`. */
export function DownloadLink({
  variant = 'quiet',
  className,
  children,
  ...rest
}: ComponentProps<'a'> & Pick<Look, 'variant'>): ReactNode {
  return (
    <a download className={buttonClass(variant, clsx(!children && SQUARE, className))} {...rest}>
      <Download />
      {children}
    </a>
  );
}
