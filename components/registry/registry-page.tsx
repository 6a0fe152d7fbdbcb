'use client';
import { useQuery } from '@tanstack/react-query';
import { Braces, Monitor, Plus, Server, Users } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { isTelescope } from '@/server/model/kinds';
import type { ResourceRow } from '@/server/model/views';
import { api } from '../api';
import { JoinDialog, JoinTokens } from '../machines/joining';
import { MachineList } from '../machines/machine-list';
import { useViewer } from '../shell/viewer';
import { AddTelescope, TelescopeBadge, TelescopeSummary } from '../telescopes/parts';
import { useTelescopes } from '../telescopes/use-telescopes';
import { Badge } from '../ui/badge';
import { Button, LinkButton } from '../ui/button';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { ResourceBadge } from '../ui/state-badge';
import { LoadSummary, Measured, whereabouts } from './summary';

export function RegistryPage(): ReactNode {
  const { isAdmin } = useViewer();
  const resources = useQuery(api.resources.list.queryOptions({ machines: false }));
  const [isJoining, setJoining] = useState(false);
  return (
    <>
      <PageHeader title="Registry" description="The resources that jobs can go to">
        <LinkButton href="/expressions" icon={Braces}>
          Try an expression
        </LinkButton>
        <Button icon={Monitor} onClick={() => setJoining(true)}>
          Offer a machine
        </Button>
        <AddTelescope />
        {isAdmin && (
          <LinkButton href="/new-resource" variant="primary" icon={Plus}>
            Add a resource
          </LinkButton>
        )}
      </PageHeader>
      <Loaded query={resources}>
        {(list) =>
          list.length ? (
            <ul className="grid gap-4 md:grid-cols-2 xl:grid-cols-3">
              {list.map((resource) => (
                <Tile key={resource.name} resource={resource} />
              ))}
            </ul>
          ) : (
            <Empty icon={Server} title="No resources">
              Jobs wait until an admin adds one.
            </Empty>
          )
        }
      </Loaded>
      <MachineList />
      <JoinTokens />
      {isJoining && <JoinDialog onClose={() => setJoining(false)} />}
    </>
  );
}

function Tile({ resource }: { resource: ResourceRow }): ReactNode {
  const { name, state, description, usable, sharesAccount } = resource;
  const telescope = useTelescopes().data?.find((one) => one.name === name);
  const computes = !isTelescope(resource.kind);
  return (
    <li className="relative flex min-w-0 flex-col gap-4 rounded-lg border bg-surface p-4 hover:border-edge">
      <div>
        <div className="flex items-center justify-between gap-2">
          <h2 className="truncate text-base font-semibold">
            <Link href={`/registry/${name}`} className="after:absolute after:inset-0">
              {name}
            </Link>
          </h2>
          {telescope ? <TelescopeBadge state={telescope.state} /> : <ResourceBadge state={state} />}
        </div>
        <p className="text-muted wrap-anywhere">{whereabouts(resource)}</p>
        {description && <p className="mt-1 wrap-anywhere">{description}</p>}
      </div>
      {computes ? <LoadSummary resource={resource} /> : telescope && <TelescopeSummary telescope={telescope} />}
      <div hidden={!computes && usable} className="mt-auto flex min-h-5 flex-wrap items-center gap-2">
        <span className="flex-1 text-xs whitespace-nowrap text-muted">
          {computes && <Measured resource={resource} />}
        </span>
        {computes && sharesAccount && <Badge icon={Users}>Shared account</Badge>}
        {!usable && <Badge>{computes ? 'You have no login' : 'Not open to you'}</Badge>}
      </div>
    </li>
  );
}
