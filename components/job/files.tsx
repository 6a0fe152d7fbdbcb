import { useInfiniteQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatSize } from '@/server/model/units';
import { api } from '../api';
import { Button, buttonClass } from '../ui/button';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';

export function Files({ id, workdir }: { id: string; workdir?: string }): ReactNode {
  const outputs = useInfiniteQuery(
    api.jobs.outputs.infiniteQueryOptions({ id }, { getNextPageParam: (page) => page.nextCursor }),
  );
  const archive = (
    <a href={`/api/jobs/${id}/archive?logs=true`} download className={buttonClass('quiet')}>
      <Download /> All, with logs
    </a>
  );
  return (
    <Card title="Files" actions={archive} flush>
      <Loaded query={outputs}>
        {({ pages }) => {
          const files = pages.flatMap(({ rows }) => rows);
          if (!files.length) {
            return (
              <p className="p-4 text-muted wrap-anywhere">
                {workdir ? `Outputs stay in ${workdir}.` : 'No output files have come back.'}
              </p>
            );
          }
          return (
            <ul className="max-h-80 divide-y overflow-y-auto">
              {files.map(({ path, size, url }) => (
                <li key={path} className="flex justify-between gap-4 px-4 py-2">
                  <a href={url} download className="link font-mono text-[13px] wrap-anywhere">
                    {path}
                  </a>
                  <span className="whitespace-nowrap text-muted tabular-nums">{formatSize(size)}</span>
                </li>
              ))}
              {outputs.hasNextPage && (
                <li className="px-4 py-2">
                  <Button onClick={() => outputs.fetchNextPage()}>Show more</Button>
                </li>
              )}
            </ul>
          );
        }}
      </Loaded>
    </Card>
  );
}
