'use client';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { isTelescope } from '@/server/model/kinds';
import { NewPassword } from '../account/new-password';
import { api } from '../api';
import { Logins } from '../logins/login-list';
import { NoticeSettings } from '../notices/notice-settings';
import { useViewer } from '../shell/viewer';
import { ActionForm } from '../ui/action-form';
import { Card } from '../ui/card';
import { Input } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { Tokens } from './tokens';

export function SettingsPage(): ReactNode {
  const logins = useQuery(api.logins.list.queryOptions({}));
  const all = useQuery(api.resources.list.queryOptions({ machines: false })).data ?? [];
  // A telescope's one login is no account, and its own page says who may use it.
  const telescopes = all.filter(({ kind }) => isTelescope(kind)).map(({ name }) => name);
  const resources = all.filter(({ name }) => !telescopes.includes(name));
  return (
    <div className="max-w-4xl space-y-5">
      <PageHeader title="Settings" description="Your logins, notices, tokens and account" />
      <Loaded query={logins}>
        {(list) => (
          <Logins logins={list.filter(({ resource }) => !telescopes.includes(resource))} resources={resources} />
        )}
      </Loaded>
      <NoticeSettings />
      <Tokens />
      <div className="grid items-start gap-5 md:grid-cols-2">
        <Profile />
        <Password />
      </div>
    </div>
  );
}

function Profile(): ReactNode {
  const { name, email } = useViewer();
  const rename = useMutation(api.accounts.rename.mutationOptions({ onSuccess: () => toast.success('Name changed') }));
  return (
    <Card title="Profile">
      <ActionForm action="Change name" mutation={rename} onSubmit={(value) => rename.mutate({ name: value('name') })}>
        <Input label="Email" value={email} disabled />
        <Input label="Name" name="name" defaultValue={name} required />
      </ActionForm>
    </Card>
  );
}

function Password(): ReactNode {
  // A new key empties the fields.
  const [changes, setChanges] = useState(0);
  const change = useMutation(
    api.accounts.changePassword.mutationOptions({
      onSuccess() {
        toast.success('Password changed');
        setChanges(changes + 1);
      },
    }),
  );
  return (
    <Card title="Password">
      <ActionForm
        key={changes}
        action="Change password"
        mutation={change}
        onSubmit={(value) => change.mutate({ current: value('current'), password: value('password') })}
      >
        <Input label="Current password" name="current" type="password" autoComplete="current-password" required />
        <NewPassword label="New password" />
      </ActionForm>
    </Card>
  );
}
