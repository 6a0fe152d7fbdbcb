'use client';
import { useMutation, useQuery } from '@tanstack/react-query';
import { CopyPlus, Lock, Pencil, Trash2, Users } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { TemplateDetail } from '@/server/model/template';
import { api, ownPace } from '../api';
import { useViewer } from '../shell/viewer';
import { Badge } from '../ui/badge';
import { Button, LinkButton } from '../ui/button';
import { FormDialog } from '../ui/dialog';
import { Loaded } from '../ui/loaded';
import { Menu } from '../ui/menu';
import { toastError } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { FillingForm } from './filling-form';

export function TemplatePage({ id }: { id: string }): ReactNode {
  // What the reader has read stays as it is. The server refuses it if its owner has changed it since.
  const options = { ...ownPace(false), gcTime: 0, refetchOnWindowFocus: false, refetchOnReconnect: false };
  const query = useQuery(api.templates.get.queryOptions({ template: id }, options));
  return (
    <Loaded query={query}>
      {(template) => (
        <>
          <Header template={template} onChange={() => query.refetch()} />
          <FillingForm template={template} />
        </>
      )}
    </Loaded>
  );
}

function Header({ template, onChange }: { template: TemplateDetail; onChange(): void }): ReactNode {
  const { id, name, description, owner, shared } = template;
  const viewer = useViewer();
  const router = useRouter();
  const [isRemoving, setRemoving] = useState(false);
  const share = useMutation(api.templates.share.mutationOptions({ onSuccess: onChange, onError: toastError }));
  const remove = useMutation(api.templates.remove.mutationOptions({ onSuccess: () => router.replace('/templates') }));
  const isOwn = viewer.id === owner.id;
  return (
    <PageHeader
      title={
        <>
          {name} {shared && <Badge icon={Users}>{isOwn ? 'Shared' : `Shared by ${owner.name}`}</Badge>}
        </>
      }
      description={description}
    >
      {isOwn && (
        <>
          <Button icon={shared ? Lock : Users} onClick={() => share.mutate({ template: id, shared: !shared })}>
            {shared ? 'Stop sharing' : 'Share'}
          </Button>
          <LinkButton href={`/new-template?edit=${id}`} icon={Pencil}>
            Edit
          </LinkButton>
        </>
      )}
      <Menu
        label="More actions"
        items={[
          { label: 'Make a copy', icon: CopyPlus, onSelect: () => router.push(`/new-template?copy=${id}`) },
          (isOwn || viewer.isAdmin) && { label: 'Remove', icon: Trash2, onSelect: () => setRemoving(true) },
        ]}
      />
      {isRemoving && (
        <FormDialog
          title={`Remove ${name}?`}
          description="The jobs that were made from it stay."
          action="Remove"
          danger
          mutation={remove}
          onSubmit={() => remove.mutate({ template: id })}
          onClose={() => setRemoving(false)}
        />
      )}
    </PageHeader>
  );
}
