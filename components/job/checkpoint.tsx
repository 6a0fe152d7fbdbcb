import { useMutation, useQuery } from '@tanstack/react-query';
import { ArrowRightLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CheckpointSpec } from '@/server/model/checkpoint';
import { formatDuration, formatSize } from '@/server/model/units';
import type { JobRow } from '@/server/model/views';
import { api } from '../api';
import { Button, DownloadLink } from '../ui/button';
import { Card } from '../ui/card';
import { Facts } from '../ui/facts';
import { toastError } from '../ui/notice';
import { Moment } from '../ui/time';

export function CheckpointCard({ job: { id, state }, spec }: { job: JobRow; spec: CheckpointSpec }): ReactNode {
  const migrate = useMutation(api.jobs.migrate.mutationOptions({ onError: toastError }));
  const kept = useQuery(api.jobs.checkpoint.queryOptions({ id })).data;
  const download = kept && (
    <DownloadLink href={kept.url} download={`${id}.checkpoint.tar`}>
      {formatSize(kept.size)}
    </DownloadLink>
  );
  return (
    <Card title="Checkpoint" actions={download}>
      <Facts
        facts={{
          Stored: kept ? <Moment at={kept.at} /> : 'None',
          From: kept && `Attempt ${kept.attempt}, on ${kept.resource}`,
          'Asked by': spec.signal ? `SIG${spec.signal}` : 'A command',
          Files: <span className="font-mono text-[13px] wrap-anywhere">{spec.files.join(', ')}</span>,
          Grace: formatDuration(spec.graceSeconds),
          Every: spec.intervalSeconds && formatDuration(spec.intervalSeconds),
        }}
      />
      {(state === 'running' || state === 'suspended') && (
        <div className="mt-4">
          <Button icon={ArrowRightLeft} onClick={() => migrate.mutate({ ids: [id] })}>
            Migrate now
          </Button>
        </div>
      )}
    </Card>
  );
}
