import { useQuery } from '@tanstack/react-query';
import { usePathname } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { LoginView } from '@/server/model/views';
import { api } from '../api';
import { useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { Notice } from '../ui/notice';
import { SignInDialog } from './dialogs';

/** Tells the viewer of their dropped logins, on the pages that do not list logins themselves. */
export function LoginAlerts(): ReactNode {
  const viewer = useViewer();
  const listed = /^\/(settings|registry\/)/.test(usePathname());
  const logins = useQuery(api.logins.list.queryOptions({})).data ?? [];
  const [signingIn, setSigningIn] = useState<LoginView>();
  const dropped = logins.filter(({ state, owner }) => !listed && state === 'needsLogin' && owner.id === viewer.id);
  return (
    <>
      {dropped.map((login) => (
        <Notice
          key={login.id}
          tone="warn"
          title={`${login.resource} needs login`}
          action={<Button onClick={() => setSigningIn(login)}>Sign in</Button>}
        >
          Your jobs there keep their state, and catch up once you have signed in.
        </Notice>
      ))}
      {signingIn && <SignInDialog login={signingIn} onClose={() => setSigningIn(undefined)} />}
    </>
  );
}
