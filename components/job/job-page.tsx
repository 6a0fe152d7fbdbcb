'use client';
import { skipToken, useQuery } from '@tanstack/react-query';
import { CopyPlus, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { steers } from '@/server/model/rights';
import { CAUSE_LABELS, isFinal, type JobState, type LogStream } from '@/server/model/states';
import type { JobDetail } from '@/server/model/views';
import { api } from '../api';
import { Frames } from '../observe/frames';
import { Outlook } from '../observe/outlook';
import { useJobActions } from '../queue/actions';
import { countIn } from '../queue/counts';
import { useViewer } from '../shell/viewer';
import { useTelescopes } from '../telescopes/use-telescopes';
import { LinkButton } from '../ui/button';
import { Loaded } from '../ui/loaded';
import { Buttons } from '../ui/menu';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { StateBadge } from '../ui/state-badge';
import { Updated } from '../ui/time';
import { WithAside } from '../ui/with-aside';
import { Progress } from '../workflow/progress';
import { CheckpointCard } from './checkpoint';
import { Definition } from './definition';
import { Details } from './details';
import { Files } from './files';
import { Attempts, Timeline } from './history';
import { Members } from './members';
import { Output } from './output';
import { Why } from './why';

const STREAMS: LogStream[] = ['stdout', 'stderr'];
const NOT_STARTED: JobState[] = ['waiting', 'queued', 'held', 'pending'];

export function JobPage({ id }: { id: string }): ReactNode {
  const query = useQuery(api.jobs.get.queryOptions({ id }));
  const actions = useJobActions();
  return (
    <Loaded query={query}>
      {(job) => (
        <>
          <PageHeader
            title={
              <>
                <span className="font-normal text-muted">{job.id}</span> {job.name} <StateBadge state={job.state} />
              </>
            }
            description={<Updated query={query} />}
          >
            <Buttons items={actions.offeredFor([job])} />
            {job.definition && job.isWorkflow && isFinal(job.state) && (
              <LinkButton href={`/new-workflow?correct=${job.id}`} icon={Pencil}>
                Correct and retry
              </LinkButton>
            )}
            {job.definition && (
              <LinkButton
                href={`/${job.isWorkflow ? 'new-workflow' : job.definition.spec.observe ? 'observe' : 'submit'}?from=${job.id}`}
                icon={CopyPlus}
              >
                Submit again
              </LinkButton>
            )}
          </PageHeader>
          <Ending job={job} />
          {job.isWorkflow && job.definition && <Progress id={job.id} />}
          {job.isArray && <Members array={job} />}
          <Body job={job} />
          {actions.dialog}
        </>
      )}
    </Loaded>
  );
}

function Ending({ job: { state, cause, reason, isArray } }: { job: JobDetail }): ReactNode {
  if (!cause || (state !== 'failed' && state !== 'cancelled')) return null;
  return (
    <Notice
      tone={state === 'failed' ? 'bad' : 'neutral'}
      title={`${isArray ? `First ${state} job: ` : ''}${CAUSE_LABELS[cause]}`}
    >
      {reason}
    </Notice>
  );
}

function Body({ job }: { job: JobDetail }): ReactNode {
  const { id, definition } = job;
  const viewer = useViewer();
  const attempts = useQuery(api.jobs.attempts.queryOptions(definition && !job.isArray ? { id } : skipToken)).data ?? [];
  const [chosen, setChosen] = useState<number>();
  const attempt = attempts.find(({ number }) => number === chosen) ?? attempts.at(-1);
  const observation = definition?.spec.observe;
  const places = job.resource?.split(/,\s*/) ?? [];
  const hasObserved = useTelescopes().data?.some(({ name }) => places.includes(name));
  const hasRun = job.isArray ? job.startedAt !== null : attempts.some(({ phase }) => phase === 'ended');
  return (
    <WithAside
      aside={
        <>
          <Details job={job} attempt={attempt} />
          {definition?.spec.checkpoint && !job.isArray && (
            <CheckpointCard job={job} spec={definition.spec.checkpoint} />
          )}
          <Timeline id={id} />
        </>
      }
    >
      {steers(viewer, job.owner.id) &&
        countIn([job], NOT_STARTED) > 0 &&
        (observation ? <Outlook {...{ job, observation }} /> : <Why id={id} />)}
      {observation && job.state === 'running' && job.reason && <Notice>{job.reason}</Notice>}
      {definition ? (
        <>
          {(hasObserved || (observation && job.startedAt !== null)) && <Frames id={id} />}
          {attempt && attempts.length > 1 && (
            <Attempts
              attempts={attempts}
              shown={attempt}
              onShow={(number) => setChosen(number === attempts.at(-1)?.number ? undefined : number)}
            />
          )}
          {attempt &&
            (attempt.startedAt || attempt.outcome) &&
            STREAMS.map((stream) => (
              <Output
                key={`${attempt.id} ${stream}`}
                id={id}
                attempt={attempt.number}
                stream={stream}
                title={observation && stream === 'stdout' ? 'Log' : undefined}
              />
            ))}
          {hasRun && !observation && <Files id={id} workdir={definition.spec.workdir} />}
          {!job.isWorkflow && <Definition id={id} file={definition.file} attempt={observation ? undefined : attempt} />}
        </>
      ) : (
        <Notice>Only {job.owner.name} and admins can see this job's command, variables, files and logs.</Notice>
      )}
    </WithAside>
  );
}
