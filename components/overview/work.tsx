import { useQuery } from '@tanstack/react-query';
import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import type { JobState } from '@/server/model/states';
import type { JobRow } from '@/server/model/views';
import { api } from '../api';
import { countIn } from '../queue/counts';
import { Progress } from '../queue/job-rows';
import { queueAddress } from '../queue/tally';
import { LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { Ago, Elapsed } from '../ui/time';
import { JobLine, MoreLink } from './job-line';

const MOST_ROWS = 7;
const MOST_ENDED = 5;
const NOT_YET: JobState[] = ['pending', 'queued', 'waiting'];

const whereAndWhose = ({ resource, owner }: JobRow, mine: boolean): string =>
  [resource && `On ${resource}`, !mine && owner.name].filter(Boolean).join(' · ');

/** What runs comes first, however much has been queued since. */
export function UnderWay({ mine }: { mine: boolean }): ReactNode {
  const running = useQuery(api.jobs.list.queryOptions({ mine, states: ['running'], limit: MOST_ROWS }));
  const next = useQuery(api.jobs.list.queryOptions({ mine, states: NOT_YET, limit: MOST_ROWS })).data?.rows ?? [];
  return (
    <Card title="Under way" actions={<MoreLink href={queueAddress('live', mine)}>In the queue</MoreLink>} flush>
      <Loaded query={running}>
        {({ rows: started }) => {
          const rows = [...started, ...next.filter(({ id }) => started.every((row) => row.id !== id))];
          if (!rows.length) return <Idle />;
          return (
            <ul className="divide-y">
              {rows.slice(0, MOST_ROWS).map((row) => {
                const since = countIn([row], ['running']) ? row.startedAt : null;
                return (
                  <JobLine key={row.id} row={row} detail={(!since && row.reason) || whereAndWhose(row, mine)}>
                    {row.isArray && <Progress row={row} />}
                    <span className="min-w-14 text-right" title={since ? 'Has run for' : 'Has waited for'}>
                      <Elapsed from={since ?? row.submittedAt} />
                    </span>
                  </JobLine>
                );
              })}
            </ul>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Idle(): ReactNode {
  return (
    <Empty icon={Inbox} title="Nothing runs or waits" action={<LinkButton href="/submit">Describe a job</LinkButton>}>
      A line of shell is enough. It goes wherever it will finish first.
    </Empty>
  );
}

export function Ended({ mine }: { mine: boolean }): ReactNode {
  const ended = useQuery(api.jobs.list.queryOptions({ mine, states: ['succeeded'], limit: 2 * MOST_ENDED }));
  const rows = ended.data?.rows.filter(({ state }) => state === 'succeeded').slice(0, MOST_ENDED);
  if (!rows?.length) return null;
  return (
    <Card title="Results" actions={<MoreLink href={queueAddress('succeeded', mine)}>All results</MoreLink>} flush>
      <ul className="divide-y">
        {rows.map((row) => (
          <JobLine key={row.id} row={row} detail={whereAndWhose(row, mine)}>
            {row.endedAt && <Ago at={row.endedAt} />}
          </JobLine>
        ))}
      </ul>
    </Card>
  );
}
