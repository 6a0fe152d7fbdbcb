import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { stringify } from 'yaml';
import type { JobFile } from '@/server/model/job-file';
import type { AttemptView } from '@/server/model/views';
import { api, ownPace } from '../api';
import { Card } from '../ui/card';
import { Code } from '../ui/code';
import { Fold } from '../ui/fold';
import { Loaded } from '../ui/loaded';

export function Definition({ id, file, attempt }: { id: string; file: JobFile; attempt?: AttemptView }): ReactNode {
  return (
    <Card flush>
      <Fold title="Definition" summary="As job.yaml" reveal>
        <Code label="job.yaml" text={stringify(file, { lineWidth: 0 })} />
      </Fold>
      {attempt && (
        <Fold title="Script as submitted" summary={`What ${attempt.resource} received`}>
          <Scripts id={id} attempt={attempt.number} />
        </Fold>
      )}
    </Card>
  );
}

function Scripts({ id, attempt }: { id: string; attempt: number }): ReactNode {
  const scripts = useQuery(api.jobs.scripts.queryOptions({ id, attempt }, ownPace(false)));
  return (
    <Loaded query={scripts}>
      {(list) =>
        list.map(({ name, text }) => (
          <div key={name}>
            <p className="mb-1 font-mono text-xs text-muted">{name}</p>
            <Code label={name} text={text} />
          </div>
        ))
      }
    </Loaded>
  );
}
