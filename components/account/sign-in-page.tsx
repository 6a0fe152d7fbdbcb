'use client';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api';
import { ActionForm } from '../ui/action-form';
import { Input } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';

/** Back to the page that asked for the sign-in, but never to another site. */
function goOn(): void {
  const next = new URLSearchParams(location.search).get('next');
  location.replace(location.origin + (next?.startsWith('/') ? next : '/'));
}

export function SignInPage(): ReactNode {
  const needsSetup = useQuery(api.accounts.needsSetup.queryOptions());
  const signIn = useMutation(api.accounts.signIn.mutationOptions({ onSuccess: goOn }));
  return (
    <Loaded query={needsSetup}>
      {(unclaimed) =>
        unclaimed ? (
          <PageHeader
            title="No account yet"
            description="Open the link that the server printed when it started. It makes the first admin's account."
          />
        ) : (
          <>
            <PageHeader title="Sign in" description="For an account or a new password, ask an admin." />
            <ActionForm
              action="Sign in"
              mutation={signIn}
              onSubmit={(value) => signIn.mutate({ email: value('email'), password: value('password') })}
            >
              <Input label="Email" name="email" type="email" autoComplete="username" required autoFocus />
              <Input label="Password" name="password" type="password" autoComplete="current-password" required />
            </ActionForm>
          </>
        )
      }
    </Loaded>
  );
}
