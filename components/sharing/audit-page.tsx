'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight, ScrollText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../api';
import { AdminsOnly } from '../shell/admins-only';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { Table } from '../ui/table';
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
              <Table label="Audit log" columns={['Time', 'By', 'Action', 'Details']}>
                <tbody className="align-top">
                  {rows.map(({ id, at, by, action, details, error }) => (
                    <tr key={id}>
                      <td className="text-muted">
                        <Moment at={at} />
                      </td>
                      <td>{by}</td>
                      <td className="font-mono text-xs">{action}</td>
                      <td className="w-full min-w-64 whitespace-pre-line wrap-anywhere">
                        {details}
                        {error && <p className="text-bad">Refused: {error}</p>}
                      </td>
                    </tr>
                  ))}
                </tbody>
              </Table>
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
