'use client';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { pageAfterSignIn, SIGN_IN_PATH, SIGN_IN_PROBLEMS } from '@/server/model/provider';
import { api } from '../api';
import { ActionForm } from '../ui/action-form';
import { buttonClass } from '../ui/button';
import { Input } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';

/** `provider` is the name of the server's OpenID Connect provider. */
export function SignInPage({ provider }: { provider?: string }): ReactNode {
  const query = useSearchParams();
  const next = query.get('next') ?? '';
  const [, problem] = Object.entries(SIGN_IN_PROBLEMS).find(([key]) => key === query.get('problem')) ?? [];
  const goOn = (): void => location.replace(pageAfterSignIn(location.origin, next));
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
            {provider && (
              <div className="mb-4 grid gap-4">
                {problem && <Notice tone="bad">{problem}</Notice>}
                <a className={buttonClass()} href={`${SIGN_IN_PATH}?${new URLSearchParams({ next })}`}>
                  Sign in with {provider}
                </a>
                <p className="text-center text-muted">or with a password</p>
              </div>
            )}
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
