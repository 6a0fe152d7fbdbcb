'use client';
import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { ResourceFile, Sharing } from '@/server/model/resource';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { OpenToField } from '../logins/audience';
import { AllocationFields, RunAsField } from '../logins/login-form';
import { AdminsOnly } from '../shell/admins-only';
import { ActionForm } from '../ui/action-form';
import { Card } from '../ui/card';
import { Checkbox, FieldRow, Input } from '../ui/field';
import { PageHeader } from '../ui/page-header';
import { Segmented } from '../ui/segmented';
import { ConnectionFields, IdentityFields, KnownHostsField, RESOURCE_FORM, TuningFields } from './resource-fields';

const SERVER_KEY_FIELDS = { 'ssh.identityFile': '', 'ssh.knownHostsFile': '' };
const ROUTE_FIELDS = { ...SERVER_KEY_FIELDS, 'ssh.host': '', 'ssh.port': '', 'ssh.user': '', runAs: '' };

export function NewResourcePage(): ReactNode {
  const router = useRouter();
  const form = useForm<unknown, ResourceFile>(RESOURCE_FORM, { name: '', kind: 'slurm' });
  const [route, setRoute] = useState<'ssh' | 'here'>('ssh');
  const [ownKey, setOwnKey] = useState(true);
  const add = useMutation(
    api.resources.add.mutationOptions({ onSuccess: ({ name }) => router.push(`/registry/${name}`) }),
  );
  const overSsh = route === 'ssh';

  const routes = (
    <Segmented
      label="Route"
      value={route}
      choices={[
        ['ssh', 'Over ssh'],
        ['here', 'From this machine'],
      ]}
      onChange={(chosen) => {
        setRoute(chosen);
        form.type(ROUTE_FIELDS);
      }}
    />
  );
  return (
    <AdminsOnly>
      <div className="max-w-3xl space-y-5">
        <PageHeader
          title="Add a resource"
          description="A login is enough. Partitions, limits and load are discovered."
        />
        <ActionForm
          action="Add resource"
          mutation={add}
          onBack={() => router.push('/registry')}
          onSubmit={(value) =>
            form.check() &&
            add.mutate({ file: form.input, ownKey: overSsh && ownKey, sharing: value('sharing') as Sharing })
          }
        >
          <Card>
            <IdentityFields form={form} isNew />
          </Card>
          <Card title="Connection" actions={routes}>
            <ConnectionFields form={form} overSsh={overSsh} />
          </Card>
          <Card title="Your login">
            <FieldRow>
              {overSsh ? (
                <Input label="User name at the site" required={ownKey} {...form.field('ssh.user')} />
              ) : (
                <RunAsField form={form} />
              )}
              <OpenToField hint="Others can connect logins of their own" />
            </FieldRow>
            {overSsh && (
              <Checkbox
                label="Use the server's own ssh keys and configuration"
                hint="Otherwise a new key is made, which you then install at the site"
                checked={!ownKey}
                onChange={() => {
                  setOwnKey(!ownKey);
                  form.type(SERVER_KEY_FIELDS);
                }}
              />
            )}
            {overSsh && !ownKey && (
              <FieldRow>
                <Input
                  mono
                  label="Key file on the server"
                  placeholder="~/.ssh/id_ed25519"
                  {...form.field('ssh.identityFile')}
                />
                <KnownHostsField form={form} />
              </FieldRow>
            )}
            <AllocationFields form={form} />
          </Card>
          <Card flush>
            <TuningFields form={form} />
          </Card>
        </ActionForm>
      </div>
    </AdminsOnly>
  );
}
