import type { ReactNode } from 'react';
import type { MachineRow } from '@/server/model/machines';
import { SHARING_LABELS } from '../logins/audience';
import { Badge } from '../ui/badge';
import { ResourceBadge } from '../ui/state-badge';

export function MachineBadge({ machine: { state, closed } }: { machine: MachineRow }): ReactNode {
  return state === 'ready' && closed ? <Badge tone="paused">Closed</Badge> : <ResourceBadge state={state} />;
}

export function whoseJobs({ owner, sharing, grants }: Pick<MachineRow, 'owner' | 'sharing' | 'grants'>): string {
  if (sharing === 'everyone') return SHARING_LABELS.everyone;
  return [owner.name, ...(sharing === 'admins' ? ['admins'] : []), ...grants.map(({ name }) => name)].join(', ');
}
