import { useQuery } from '@tanstack/react-query';
import { Server } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { isTelescope } from '@/server/model/kinds';
import { counted } from '@/server/model/units';
import type { ResourceRow } from '@/server/model/views';
import { api } from '../api';
import { LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { Meter } from '../ui/meter';
import { ResourceBadge } from '../ui/state-badge';
import { MoreLink } from './job-line';

const MOST_RESOURCES = 8;

const roomAt = ({ state, load }: ResourceRow): number => (state === 'ready' && load ? load.freeCpus : -1);

/** The resources that the viewer may use, the emptiest first. */
export function Room(): ReactNode {
  const resources = useQuery(api.resources.list.queryOptions());
  return (
    <Card title="Room" actions={<MoreLink href="/registry">In the registry</MoreLink>} flush>
      <Loaded query={resources}>
        {(list) => {
          const usable = list
            .filter(({ usable, kind }) => usable && !isTelescope(kind))
            .toSorted((a, b) => roomAt(b) - roomAt(a));
          if (!usable.length) return <NoAccess />;
          return (
            <ul className="divide-y">
              {usable.slice(0, MOST_RESOURCES).map((resource) => (
                <Resource key={resource.name} resource={resource} />
              ))}
              {usable.length > MOST_RESOURCES && (
                <li className="px-4 py-2 text-xs text-muted">And {usable.length - MOST_RESOURCES} with less room</li>
              )}
            </ul>
          );
        }}
      </Loaded>
    </Card>
  );
}

function NoAccess(): ReactNode {
  return (
    <Empty icon={Server} title="No resource is open to you" action={<LinkButton href="/settings">Settings</LinkButton>}>
      Connect a login there, or ask an admin to share one.
    </Empty>
  );
}

function Resource({ resource: { name, state, load } }: { resource: ResourceRow }): ReactNode {
  const notes = [
    load?.gpus && `${load.freeGpus} of ${counted(load.gpus, 'GPU')} free`,
    load?.pendingJobs && `${counted(load.pendingJobs, 'job')} pending there`,
  ];
  return (
    <li className="space-y-1.5 px-4 py-3">
      <div className="flex items-center justify-between gap-2">
        <Link href={`/registry/${name}`} className="truncate font-medium hover:underline">
          {name}
        </Link>
        {state === 'ready' && load ? (
          <span className="text-xs whitespace-nowrap text-muted tabular-nums">
            <span className="font-semibold text-ink">{load.freeCpus.toLocaleString('en')}</span> of{' '}
            {counted(load.cpus, 'cpu')} free
          </span>
        ) : (
          <ResourceBadge state={state} />
        )}
      </div>
      {load && <Meter label={`cpus in use at ${name}`} value={load.cpus - load.freeCpus} max={load.cpus} />}
      <p className="text-xs text-muted empty:hidden">{notes.filter(Boolean).join(' · ')}</p>
    </li>
  );
}
