'use client';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import type { LinkKind } from '@/server/model/views';
import { api } from '../api';
import { ActionForm } from '../ui/action-form';
import { LinkButton } from '../ui/button';
import { Input } from '../ui/field';
import { Skeleton } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { NewPassword } from './new-password';

const WORDING: Record<LinkKind, { title: string; description: string; action: string }> = {
  setup: {
    title: 'Welcome',
    description: 'Make the admin account. You can invite others afterwards.',
    action: 'Create account',
  },
  invitation: {
    title: 'You are invited',
    description: 'Choose the name that others see, and a password.',
    action: 'Create account',
  },
  reset: { title: 'Choose a new password', description: 'This link works once.', action: 'Set password' },
};

/** In the fragment, which browsers send to no server and so to no log. */
const token = (): string => location.hash.slice(1);

/** Where every single-use link leads: the first admin's, an invitation or a password reset. */
export function LinkPage(): ReactNode {
  const { mutate: open, data: link, error } = useMutation(api.accounts.link.mutationOptions());
  const redeem = useMutation(api.accounts.redeem.mutationOptions({ onSuccess: () => location.replace('/submit') }));
  useEffect(() => {
    const read = (): void => open({ token: token() });
    read();
    addEventListener('hashchange', read);
    return () => removeEventListener('hashchange', read);
  }, [open]);

  if (error) {
    return (
      <>
        <PageHeader title="This link does not work" description={error.message} />
        <LinkButton href="/sign-in">Sign in</LinkButton>
      </>
    );
  }
  if (!link) return <Skeleton />;
  const { action, ...heading } = WORDING[link.kind];
  return (
    <>
      <PageHeader {...heading} />
      <ActionForm
        action={action}
        mutation={redeem}
        onSubmit={(value) =>
          redeem.mutate({
            token: token(),
            password: value('password'),
            name: value('name') || undefined,
            email: value('email') || undefined,
          })
        }
      >
        {link.kind !== 'reset' && <Input label="Name" name="name" autoComplete="name" required autoFocus />}
        <Input
          label="Email"
          name="email"
          type="email"
          autoComplete="username"
          required
          defaultValue={link.email ?? ''}
          disabled={link.email !== null}
        />
        <NewPassword label="Password" />
      </ActionForm>
    </>
  );
}
