'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight, ScrollText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AuditEntry } from '@/server/model/sharing-views';
import { api } from '../api';
import { AdminsOnly } from '../shell/admins-only';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { Moment } from '../ui/time';

export function AuditPage(): ReactNode {
  return (
    <AdminsOnly>
      <AuditLog />
    </AdminsOnly>
  );
}

function AuditLog(): ReactNode {
  const [cursors, setCursors] = useState<string[]>([]);
  const page = useQuery(api.audit.list.queryOptions({ cursor: cursors.at(-1) }, { placeholderData: keepPreviousData }));
  const next = !page.isPlaceholderData && page.data?.nextCursor;
  return (
    <>
      <PageHeader title="Audit log" description="What admins and operators have done">
        <Button icon={ChevronLeft} disabled={!cursors.length} onClick={() => setCursors(cursors.slice(0, -1))}>
          Newer
        </Button>
        <Button icon={ChevronRight} disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
          Older
        </Button>
      </PageHeader>
      <Card flush>
        <Loaded query={page}>
          {({ rows }) =>
            rows.length ? (
              <ol aria-label="Audit log" className="divide-y">
                {rows.map((row) => (
                  <Entry key={row.id} entry={row} />
                ))}
              </ol>
            ) : (
              <Empty icon={ScrollText} title="Nothing has been done yet">
                Changes to users, resources and sharing will be listed here.
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

function Entry({ entry: { at, by, action, details, error } }: { entry: AuditEntry }): ReactNode {
  return (
    <li className="space-y-1 px-4 py-2.5 wrap-anywhere">
      <p className="flex flex-wrap items-baseline gap-x-3">
        <span className="font-mono text-[13px] font-medium">{action}</span>
        <span className="grow">{by}</span>
        <span className="text-xs text-muted">
          <Moment at={at} />
        </span>
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <p tabIndex={0} className="max-h-24 overflow-y-auto text-xs whitespace-pre-line text-muted empty:hidden">
        {details}
      </p>
      {error && <p className="text-bad">Refused: {error}</p>}
    </li>
  );
}
