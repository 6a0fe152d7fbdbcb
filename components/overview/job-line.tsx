import Link from 'next/link';
import type { ReactNode } from 'react';
import type { JobRow } from '@/server/model/views';
import { StateBadge } from '../ui/state-badge';

interface JobLineProps {
  row: JobRow;
  /** Below the name. */
  detail: ReactNode;
  /** At the far end. */
  children?: ReactNode;
}

export function JobLine({ row, detail, children }: JobLineProps): ReactNode {
  return (
    <li className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <Link href={`/jobs/${row.id}`} prefetch={false} className="truncate hover:underline">
            <span className="text-muted">{row.id}</span> <span className="font-medium">{row.name}</span>
          </Link>
          <StateBadge state={row.state} />
        </div>
        <div className="mt-0.5 line-clamp-2 text-xs text-muted wrap-anywhere">{detail}</div>
      </div>
      <div className="flex shrink-0 items-center gap-3 text-muted">{children}</div>
    </li>
  );
}

export function MoreLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} className="link text-xs">
      {children}
    </Link>
  );
}
