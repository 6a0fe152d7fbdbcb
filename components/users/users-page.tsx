'use client';
import { useMutation, useQuery } from '@tanstack/react-query';
import { KeyRound, Send, Shield, UserCheck, UserPlus, UserX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ROLES, type UserRow } from '@/server/model/views';
import { api } from '../api';
import { AdminsOnly } from '../shell/admins-only';
import { useViewer } from '../shell/viewer';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { Menu } from '../ui/menu';
import { toastError } from '../ui/notice';
import { OpenOffers } from '../ui/offers';
import { PageHeader } from '../ui/page-header';
import { Table } from '../ui/table';
import { Moment, Updated } from '../ui/time';
import { InviteDialog, LinkDialog } from './link-dialog';

export function UsersPage(): ReactNode {
  const [inviting, setInviting] = useState(false);
  return (
    <AdminsOnly>
      <PageHeader title="Users" description="Who has an account, and in which role">
        <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
          Invite someone
        </Button>
      </PageHeader>
      <Accounts />
      <Invitations />
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </AdminsOnly>
  );
}

function Accounts(): ReactNode {
  const users = useQuery(api.users.list.queryOptions());
  return (
    <Card title="Accounts" actions={<Updated query={users} />} flush>
      <Loaded query={users}>
        {(list) => (
          <Table label="Accounts" columns={['Name', 'Email', 'Role', 'Joined', '']}>
            <tbody>
              {list.map((user) => (
                <Account key={user.id} user={user} />
              ))}
            </tbody>
          </Table>
        )}
      </Loaded>
    </Card>
  );
}

function Account({ user: { id, name, email, role, submits, disabled, createdAt } }: { user: UserRow }): ReactNode {
  const isOther = useViewer().id !== id;
  const update = useMutation(api.users.update.mutationOptions({ onError: toastError }));
  const reset = useMutation(api.users.resetLink.mutationOptions({ onError: toastError }));
  return (
    <tr>
      <td className="font-medium">
        {name} {!isOther && <Badge>You</Badge>} {disabled && <Badge tone="bad">Disabled</Badge>}
      </td>
      <td>{email}</td>
      <td>
        <span className="capitalize">{role}</span> {!submits && <Badge tone="warn">May not submit</Badge>}
      </td>
      <td className="text-muted">
        <Moment at={createdAt} />
      </td>
      <td className="text-right">
        <Menu
          label={`Actions for ${name}`}
          items={[
            ...ROLES.map(
              (other) =>
                isOther &&
                other !== role && {
                  label: `Make ${other}`,
                  icon: Shield,
                  onSelect: () => update.mutate({ id, role: other }),
                },
            ),
            {
              label: submits ? 'Forbid submitting' : 'Allow submitting',
              icon: Send,
              onSelect: () => update.mutate({ id, submits: !submits }),
            },
            !disabled && { label: 'Link to reset the password', icon: KeyRound, onSelect: () => reset.mutate({ id }) },
            isOther && {
              label: disabled ? 'Enable' : 'Disable',
              icon: disabled ? UserCheck : UserX,
              onSelect: () => update.mutate({ id, disabled: !disabled }),
            },
          ]}
        />
        {reset.data && <LinkDialog link={reset.data} email={email} onClose={reset.reset} />}
      </td>
    </tr>
  );
}

function Invitations(): ReactNode {
  const invitations = useQuery(api.users.invitations.queryOptions()).data;
  const revoke = useMutation(api.users.revokeInvitation.mutationOptions({ onError: toastError }));
  return (
    <OpenOffers
      title="Open invitations"
      offers={invitations}
      columns={{ Email: ({ email }) => email, Role: ({ role }) => <span className="capitalize">{role}</span> }}
      revokeLabel={({ email }) => `Revoke the invitation of ${email}`}
      onRevoke={revoke.mutate}
    />
  );
}
