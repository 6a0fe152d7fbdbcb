import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import type { HostKey, ResourceFile } from '@/server/model/resource';
import { counted } from '@/server/model/units';
import type { ResourceDetail } from '@/server/model/views';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { ActionForm } from '../ui/action-form';
import { Card } from '../ui/card';
import { Dialog, FormDialog } from '../ui/dialog';
import { Checkbox } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { ConnectionFields, IdentityFields, KnownHostsField, RESOURCE_FORM, TuningFields } from './resource-fields';

interface ResourceDialogProps {
  resource: ResourceDetail;
  onClose(): void;
}

export function EditDialog({ resource: { name, kind, host, config }, onClose }: ResourceDialogProps): ReactNode {
  const form = useForm<unknown, ResourceFile>(RESOURCE_FORM, config ?? { name, kind });
  const update = useMutation(api.resources.update.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Edit ${name}`}
      description="What you leave empty is discovered, where it can be."
      action="Save"
      mutation={update}
      onSubmit={() => form.check() && update.mutate({ name, config: form.input })}
      onClose={onClose}
    >
      <IdentityFields form={form} isNew={false} />
      <ConnectionFields form={form} overSsh={host !== null}>
        <KnownHostsField form={form} />
      </ConnectionFields>
      <Card flush>
        <TuningFields form={form} />
      </Card>
    </FormDialog>
  );
}

export function Fingerprints({ keys }: { keys: HostKey[] }): ReactNode {
  return (
    <ul className="space-y-2 font-mono text-xs wrap-anywhere">
      {keys.map(({ type, fingerprint }) => (
        <li key={fingerprint}>
          <span className="block text-muted">{type}</span> {fingerprint}
        </li>
      ))}
    </ul>
  );
}

export function HostKeyDialog({ resource: { name, host, hostKeys }, onClose }: ResourceDialogProps): ReactNode {
  const { mutate: scan, data, error } = useMutation(api.resources.scanHostKeys.mutationOptions());
  const confirm = useMutation(api.resources.confirmHostKeys.mutationOptions({ onSuccess: onClose }));
  useEffect(() => scan({ name }), [scan, name]);
  const isKnown = (key: HostKey): boolean => hostKeys.some(({ fingerprint }) => fingerprint === key.fingerprint);
  return (
    <Dialog
      title={`Confirm the host key of ${host}`}
      description="Compare these fingerprints with those that the site publishes."
      onClose={onClose}
    >
      <Loaded query={{ data, error, refetch: () => scan({ name }) }}>
        {(keys) => (
          <ActionForm
            action="They match"
            mutation={confirm}
            onBack={onClose}
            onSubmit={() => confirm.mutate({ name, fingerprints: keys.map(({ fingerprint }) => fingerprint) })}
          >
            {hostKeys.length > 0 && !keys.every(isKnown) && (
              <Notice tone="bad" title="These are not the keys that were confirmed">
                Either the site has changed them, or someone else answers at this address. Ask the site before you go
                on.
              </Notice>
            )}
            <div className="rounded-md border bg-sunken p-3">
              <Fingerprints keys={keys} />
            </div>
          </ActionForm>
        )}
      </Loaded>
    </Dialog>
  );
}

export function RemoveDialog({ resource: { name, kind, liveAttempts }, onClose }: ResourceDialogProps): ReactNode {
  const router = useRouter();
  const isMachine = kind === 'agent';
  const remove = useMutation(
    (isMachine ? api.machines : api.resources).remove.mutationOptions({ onSuccess: () => router.replace('/registry') }),
  );
  return (
    <FormDialog
      title={`Remove ${name}?`}
      description={`${isMachine ? 'Its agent will need a new line to join again' : 'Its logins and their keys go with it'}. The history of its jobs stays.`}
      action="Remove"
      danger
      mutation={remove}
      onSubmit={(value) => remove.mutate({ name, abandon: Boolean(value('abandon')) })}
      onClose={onClose}
    >
      {liveAttempts > 0 && (
        <Checkbox
          name="abandon"
          label={`Give up on the ${counted(liveAttempts, 'job')} still there`}
          hint="They count as lost, and may go on running at the site. To let them finish, drain it instead."
        />
      )}
    </FormDialog>
  );
}
