import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { NewLink, Role } from '@/server/model/views';
import { api } from '../api';
import { Code } from '../ui/code';
import { Dialog, FormDialog } from '../ui/dialog';
import { Input, Select } from '../ui/field';
import { formatMoment } from '../ui/time';

export function LinkDialog({ link, email, onClose }: { link: NewLink; email?: string; onClose(): void }): ReactNode {
  return (
    <Dialog
      title={`Send this link to ${email}`}
      description={`It works once, until ${formatMoment(link.expiresAt)}, and is not shown again.`}
      onClose={onClose}
    >
      <Code label="link" text={location.origin + link.path} wrap />
    </Dialog>
  );
}

export function InviteDialog({ onClose }: { onClose(): void }): ReactNode {
  const invite = useMutation(api.users.invite.mutationOptions());
  if (invite.data) return <LinkDialog link={invite.data} email={invite.variables.email} onClose={onClose} />;
  return (
    <FormDialog
      title="Invite someone"
      description="You get a link to pass on. No mail is sent."
      action="Make the link"
      mutation={invite}
      onSubmit={(value) => invite.mutate({ email: value('email'), role: value('role') as Role })}
      onClose={onClose}
    >
      <Input label="Email" name="email" type="email" required />
      <Select
        label="Role"
        name="role"
        hint="Operators steer everyone's jobs and drain resources. Admins also manage resources and users, and see every job's files"
        choices={[
          ['user', 'User'],
          ['operator', 'Operator'],
          ['admin', 'Admin'],
        ]}
      />
    </FormDialog>
  );
}
