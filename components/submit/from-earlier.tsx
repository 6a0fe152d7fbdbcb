import { skipToken, useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import type { ComponentType, ReactNode } from 'react';
import type { StoredFile } from '@/server/model/job';
import type { JobFile } from '@/server/model/job-file';
import { api, ownPace } from '../api';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';

export interface Earlier {
  from?: string;
  start: JobFile;
  stored: StoredFile[];
}

/** A form that is filled in from the job in the address, if there is one. */
export function FromEarlier({ form: Form }: { form: ComponentType<Earlier> }): ReactNode {
  const from = useSearchParams().get('from');
  const earlier = useQuery(api.jobs.get.queryOptions(from ? { id: from } : skipToken, ownPace(false)));
  if (!from) return <Form start={{}} stored={[]} />;
  return (
    <Loaded query={earlier}>
      {({ definition }) =>
        definition ? (
          <Form key={from} from={from} start={{ ...definition.file, inputs: undefined }} stored={definition.inputs} />
        ) : (
          <Notice tone="bad">Only its owner and admins can submit job {from} again.</Notice>
        )
      }
    </Loaded>
  );
}
