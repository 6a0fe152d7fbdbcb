'use client';
import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { ResourceFile, Sharing } from '@/server/model/resource';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { OpenToField } from '../logins/audience';
import { AdminsOnly } from '../shell/admins-only';
import { ActionForm } from '../ui/action-form';
import { Card } from '../ui/card';
import { PageHeader } from '../ui/page-header';
import { TelescopeFields } from './telescope-fields';
import { TELESCOPE_FORM } from './telescope-form';

export function NewTelescopePage(): ReactNode {
  const router = useRouter();
  const form = useForm<unknown, ResourceFile>(TELESCOPE_FORM, { name: '', kind: 'indi' });
  const add = useMutation(
    api.resources.add.mutationOptions({ onSuccess: ({ name }) => router.push(`/registry/${name}`) }),
  );
  return (
    <AdminsOnly>
      <div className="max-w-3xl space-y-5">
        <PageHeader title="Add a telescope" description="It takes observations as soon as it is added" />
        <ActionForm
          action="Add telescope"
          mutation={add}
          onBack={() => router.push('/registry')}
          onSubmit={(value) => form.check() && add.mutate({ file: form.input, sharing: value('sharing') as Sharing })}
        >
          <TelescopeFields form={form} isNew />
          <Card>
            <OpenToField />
          </Card>
        </ActionForm>
      </div>
    </AdminsOnly>
  );
}
