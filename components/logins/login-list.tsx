import { useMutation } from '@tanstack/react-query';
import { KeyRound, LogIn, Pencil, Plug, PlugZap, RotateCw, Trash2, Users } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import type { LoginView, ResourceRow } from '@/server/model/views';
import { api } from '../api';
import { useViewer } from '../shell/viewer';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Menu } from '../ui/menu';
import { Notice, toastError } from '../ui/notice';
import { ResourceBadge } from '../ui/state-badge';
import { Ago } from '../ui/time';
import { SHARING_LABELS } from './audience';
import { PublicKey, PublicKeyDialog, RemoveLoginDialog, ShareDialog, SignInDialog, TestDialog } from './dialogs';
import { ConnectDialog, EditLoginDialog } from './login-form';

interface LoginsProps {
  logins: LoginView[];
  /** Those that the logins belong to, and that a new one may be for. */
  resources: ResourceRow[];
}

export function Logins({ logins, resources }: LoginsProps): ReactNode {
  const { isAdmin } = useViewer();
  const [connecting, setConnecting] = useState(false);
  // Only admins may name an account of this machine.
  const connectable = resources.filter(({ host }) => isAdmin || host);
  const connect = connectable.length > 0 && (
    <Button icon={Plug} onClick={() => setConnecting(true)}>
      Connect a login
    </Button>
  );
  return (
    <Card title="Logins" actions={connect} flush>
      {!logins.length && (
        <Empty icon={KeyRound} title="No login yet">
          A job runs under a login: an account at the resource. {connect ? 'Connect your own, or ask' : 'Ask'} an admin
          to share one.
        </Empty>
      )}
      <ul className="divide-y">
        {logins.map((login) => (
          <Login
            key={login.id}
            login={login}
            overSsh={resources.some(({ name, host }) => name === login.resource && host)}
          />
        ))}
      </ul>
      {connecting && <ConnectDialog resources={connectable} onClose={() => setConnecting(false)} />}
    </Card>
  );
}

const DIALOGS = {
  signIn: SignInDialog,
  test: TestDialog,
  key: PublicKeyDialog,
  edit: EditLoginDialog,
  share: ShareDialog,
  remove: RemoveLoginDialog,
};

function Login({ login, overSsh }: { login: LoginView; overSsh: boolean }): ReactNode {
  const { isAdmin } = useViewer();
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const reconnect = useMutation(api.logins.reconnect.mutationOptions({ onError: toastError }));
  const { id, resource, account, owner, state, message, surveyedAt, ownKey, sharing, grants, accountUsers } = login;
  const OpenDialog = open && DIALOGS[open];
  const manages = login.config !== null;
  const awaitsAnswer = overSsh && (state === 'needsLogin' || state === 'refused');
  const users = [
    sharing === 'private' ? owner.name : SHARING_LABELS[sharing].toLowerCase(),
    ...grants.map(({ name }) => name),
  ];

  return (
    <li aria-label={`${account ?? 'Login'} at ${resource}`} className="space-y-3 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-64">
          <p className="flex flex-wrap items-center gap-2">
            <span className="font-medium">
              {account ?? 'Login'} <span className="font-normal text-muted">at</span>{' '}
              <Link href={`/registry/${resource}`} className="hover:underline">
                {resource}
              </Link>
            </span>
            <ResourceBadge state={state} />
            {login.metered && (
              <Badge tone="paused" title="Used only when a job asks for it">
                Metered
              </Badge>
            )}
            {login.adminsOnly && <Badge title="This account can read the server's data">Admins only</Badge>}
          </p>
          <p className="mt-0.5 text-xs text-muted">
            Connected by {owner.name} · open to {users.join(', ')}
            {surveyedAt && (
              <>
                {' '}
                · last answered <Ago at={surveyedAt} />
              </>
            )}
          </p>
        </div>
        <div className="flex items-center gap-2">
          {manages && awaitsAnswer && (
            <Button variant="primary" icon={LogIn} onClick={() => setOpen('signIn')}>
              Sign in
            </Button>
          )}
          {manages && (
            <Button icon={PlugZap} onClick={() => setOpen('test')}>
              Test connection
            </Button>
          )}
          <Menu
            label={`Actions for the login at ${resource}`}
            items={[
              manages &&
                state !== 'ready' && {
                  label: 'Try again now',
                  icon: RotateCw,
                  onSelect: () => reconnect.mutate({ id }),
                },
              manages && ownKey && { label: 'Public key', icon: KeyRound, onSelect: () => setOpen('key') },
              manages && { label: 'Edit', icon: Pencil, onSelect: () => setOpen('edit') },
              manages && isAdmin && { label: 'Who may use it', icon: Users, onSelect: () => setOpen('share') },
              (manages || isAdmin) && { label: 'Remove', icon: Trash2, onSelect: () => setOpen('remove') },
            ]}
          />
        </div>
      </div>
      {state !== 'ready' && message && <Notice tone="warn">{message}</Notice>}
      {manages && ownKey && (state === 'refused' || !surveyedAt) && <PublicKey login={login} />}
      {accountUsers.length > 1 && (
        <Notice title="A shared account">
          {accountUsers.map(({ name }) => name).join(', ')} all run jobs as {account}, and so can read each other's
          files there.
        </Notice>
      )}
      {OpenDialog && <OpenDialog login={login} overSsh={overSsh} onClose={() => setOpen(undefined)} />}
    </li>
  );
}
