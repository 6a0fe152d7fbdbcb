// What the pages of a cluster, a machine and a telescope have in common.

import { useMutation } from '@tanstack/react-query';
import { List, Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ResourceRow } from '@/server/model/views';
import { client } from '../api';
import { LinkButton } from '../ui/button';
import type { MenuItem } from '../ui/menu';
import { Notice, toastError } from '../ui/notice';

type Props = { resource: ResourceRow };

export function JobsLink({ resource: { name } }: Props): ReactNode {
  return (
    <LinkButton href={`/queue?resource=${encodeURIComponent(name)}`} icon={List}>
      Jobs
    </LinkButton>
  );
}

export function useDrainSwitch({ name, kind, drained }: ResourceRow): MenuItem {
  const { drain } = kind === 'agent' ? client.machines : client.resources;
  const { mutate } = useMutation({
    mutationFn: async () => void (await drain.mutate({ name, drained: !drained })),
    onError: toastError,
  });
  return {
    label: drained ? 'End the drain' : 'Drain',
    icon: drained ? Play : Pause,
    onSelect: () => mutate(),
  };
}

export function DrainedNotice({ resource: { drained } }: Props): ReactNode {
  return drained && <Notice title="Drained">It gets no new jobs. Those that are there go on.</Notice>;
}
