import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { type LoginInput, loginConfig } from '@/server/model/resource';
import type { LoginView, ResourceRow } from '@/server/model/views';
import { api } from '../api';
import { type Form, useForm } from '../form/use-form';
import { FormDialog } from '../ui/dialog';
import { Checkbox, FieldRow, Input, Select } from '../ui/field';

const LOGIN_FORM = { schema: loginConfig, codecs: {} };

export function AllocationFields({ form }: { form: Form<unknown> }): ReactNode {
  return (
    <>
      <FieldRow>
        <Input
          mono
          label="Work directory"
          placeholder="~/.gridbroker"
          hint="Jobs get their directories here"
          {...form.field('workdir')}
        />
        <Input label="Allocation account" hint="Charged unless a job names another" {...form.field('account')} />
      </FieldRow>
      <Checkbox
        label="Metered"
        hint="Used only by jobs that name this resource or this allocation account"
        {...form.checkbox('metered')}
      />
    </>
  );
}

export function RunAsField({ form }: { form: Form<unknown> }): ReactNode {
  return (
    <Input
      label="Submit as"
      placeholder="The server's own account"
      hint="A local account. This needs root or sudo -n."
      {...form.field('runAs')}
    />
  );
}

function LoginFields({
  form,
  overSsh,
  ownKey,
}: {
  form: Form<LoginInput>;
  overSsh: boolean;
  ownKey: boolean;
}): ReactNode {
  return (
    <>
      {overSsh ? (
        <Input label="User name at the site" required={ownKey} {...form.field('user')} />
      ) : (
        <RunAsField form={form} />
      )}
      {overSsh && !ownKey && <Input mono label="Key file on the server" {...form.field('identityFile')} />}
      <AllocationFields form={form} />
    </>
  );
}

export function ConnectDialog({ resources, onClose }: { resources: ResourceRow[]; onClose(): void }): ReactNode {
  const form = useForm(LOGIN_FORM, {});
  const [resource, setResource] = useState(resources.find(({ host }) => host) ?? resources[0]);
  const add = useMutation(api.logins.add.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title="Connect a login"
      description={
        resource?.host
          ? 'Your jobs run under your own account. A key is made for it, which you then install at the site.'
          : 'Jobs run under an account of this machine.'
      }
      action="Connect"
      mutation={add}
      onSubmit={() => resource && form.check() && add.mutate({ resource: resource.name, config: form.input })}
      onClose={onClose}
    >
      <Select
        label="Resource"
        choices={resources.map(({ name, host }) => [name, host ? `${name} (${host})` : name])}
        value={resource?.name}
        onChange={({ target }) => {
          setResource(resources.find(({ name }) => name === target.value));
          form.type({ user: '', runAs: '' });
        }}
      />
      <LoginFields form={form} overSsh={Boolean(resource?.host)} ownKey />
    </FormDialog>
  );
}

export function EditLoginDialog({
  login,
  overSsh,
  onClose,
}: {
  login: LoginView;
  overSsh: boolean;
  onClose(): void;
}): ReactNode {
  const form = useForm(LOGIN_FORM, login.config ?? {});
  const update = useMutation(api.logins.update.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Edit the login at ${login.resource}`}
      description="Changes apply to jobs sent from now on."
      action="Save"
      mutation={update}
      onSubmit={() => form.check() && update.mutate({ id: login.id, config: form.input })}
      onClose={onClose}
    >
      <LoginFields form={form} overSsh={overSsh} ownKey={login.ownKey} />
    </FormDialog>
  );
}
