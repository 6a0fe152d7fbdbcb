import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { type Observation, windowsOf } from '@/server/model/observation';
import type { JobDetail } from '@/server/model/views';
import { api } from '../api';
import { LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { Prospects } from './prospects';

/** Why an observation waits. */
export function Outlook({ job, observation }: { job: JobDetail; observation: Observation }): ReactNode {
  const why = useQuery(api.jobs.why.queryOptions({ id: job.id }));
  const isVisit = observation.repeat && !job.isArray;
  const windows = isVisit ? windowsOf(observation, job.arrayIndex ?? 1, job.submittedAt) : observation.windows;
  return (
    <Card
      title="Where and when"
      actions={
        <LinkButton href="/nights" variant="quiet">
          The plan
        </LinkButton>
      }
      flush
    >
      <Loaded query={why}>
        {(preview) => <Prospects observation={{ ...observation, windows }} preview={preview} />}
      </Loaded>
    </Card>
  );
}
