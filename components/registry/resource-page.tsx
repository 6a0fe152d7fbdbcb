'use client';
import { useQuery } from '@tanstack/react-query';
import { Fingerprint, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isTelescope } from '@/server/model/kinds';
import type { ResourceDetail } from '@/server/model/views';
import { api } from '../api';
import { Logins } from '../logins/login-list';
import { MachinePage } from '../machines/machine-page';
import { useViewer } from '../shell/viewer';
import { TelescopePage } from '../telescopes/telescope-page';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { Buttons, Menu } from '../ui/menu';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { ResourceBadge } from '../ui/state-badge';
import { WithAside } from '../ui/with-aside';
import { DrainedNotice, JobsLink, useDrainSwitch } from './controls';
import { EditDialog, Fingerprints, HostKeyDialog, RemoveDialog } from './dialogs';
import { Nodes, Partitions } from './discovered';
import { Pilots } from './pilots';
import { LoadCard, whereabouts } from './summary';

const DIALOGS = { edit: EditDialog, hostKey: HostKeyDialog, remove: RemoveDialog };

export function ResourcePage({ name }: { name: string }): ReactNode {
  const query = useQuery(api.resources.get.queryOptions({ name }));
  return (
    <Loaded query={query}>
      {(resource) =>
        resource.kind === 'agent' ? (
          <MachinePage resource={resource} />
        ) : isTelescope(resource.kind) ? (
          <TelescopePage resource={resource} />
        ) : (
          <Resource resource={resource} />
        )
      }
    </Loaded>
  );
}

function Resource({ resource }: { resource: ResourceDetail }): ReactNode {
  const { isAdmin, isOperator } = useViewer();
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const drain = useDrainSwitch(resource);
  const { name, state, description, host, hostKeys, logins, partitions, nodes } = resource;
  const OpenDialog = open && DIALOGS[open];
  return (
    <>
      <PageHeader
        title={
          <>
            {name} <ResourceBadge state={state} />
          </>
        }
        description={[whereabouts(resource), description].filter(Boolean).join(' · ')}
      >
        <JobsLink resource={resource} />
        {isOperator && <Buttons items={[drain]} />}
        {isAdmin && (
          <>
            <Button icon={Pencil} onClick={() => setOpen('edit')}>
              Edit
            </Button>
            <Menu
              label="More actions"
              items={[
                host !== null && { label: 'Check the host key', icon: Fingerprint, onSelect: () => setOpen('hostKey') },
                { label: 'Remove', icon: Trash2, onSelect: () => setOpen('remove') },
              ]}
            />
          </>
        )}
      </PageHeader>
      <DrainedNotice resource={resource} />
      {logins.some((login) => login.state === 'hostKey') && (
        <Notice
          tone={hostKeys.length ? 'bad' : 'warn'}
          title={hostKeys.length ? 'The host key has changed' : 'The host key is not confirmed yet'}
          action={
            isAdmin && (
              <Button icon={Fingerprint} onClick={() => setOpen('hostKey')}>
                Check the host key
              </Button>
            )
          }
        >
          Nothing is sent to {host} until an admin has confirmed its key.
        </Notice>
      )}
      <WithAside
        aside={
          <>
            <LoadCard resource={resource} />
            {hostKeys.length > 0 && (
              <Card title="Confirmed host keys">
                <Fingerprints keys={hostKeys} />
              </Card>
            )}
          </>
        }
      >
        <Logins logins={logins} resources={[resource]} />
        <Pilots resource={resource} />
        {partitions.length > 0 && <Partitions partitions={partitions} />}
        {nodes.length > 0 && <Nodes resource={name} nodes={nodes} />}
      </WithAside>
      {OpenDialog && <OpenDialog resource={resource} onClose={() => setOpen(undefined)} />}
    </>
  );
}
