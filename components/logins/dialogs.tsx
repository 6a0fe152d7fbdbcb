import { useMutation, useQuery } from '@tanstack/react-query';
import { CircleCheck, CircleX, LoaderCircle } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { LoginView } from '@/server/model/views';
import { api, ownPace } from '../api';
import { ActionForm } from '../ui/action-form';
import { Button } from '../ui/button';
import { Code } from '../ui/code';
import { Dialog, FormDialog } from '../ui/dialog';
import { Input } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { ErrorNotice, Notice } from '../ui/notice';
import { type Audience, AudienceFields } from './audience';

export interface LoginDialogProps {
  login: LoginView;
  onClose(): void;
}

function Working({ children }: { children: ReactNode }): ReactNode {
  return (
    <p role="status" className="flex items-center gap-2 text-muted">
      <LoaderCircle className="size-4 shrink-0 animate-spin" /> {children}
    </p>
  );
}

export function SignInDialog({ login: { id, resource }, onClose }: LoginDialogProps): ReactNode {
  // With gcTime 0 the typed answer is not kept in the cache either.
  const signIn = useMutation(api.logins.signIn.mutationOptions({ gcTime: 0 }));
  const { mutate, data: step, error } = signIn;
  useEffect(() => mutate({ id }), [mutate, id]);
  const failure = step?.state === 'failed' ? step : error;
  return (
    <Dialog
      title={`Sign in to ${resource}`}
      description="Your answers go to ssh and are not stored. The connection then stays open."
      onClose={onClose}
    >
      {signIn.isPending && <Working>Waiting for {resource}</Working>}
      {step?.state === 'prompt' && (
        <ActionForm action="Answer" mutation={signIn} onSubmit={(value) => mutate({ id, answer: value('answer') })}>
          <Input
            className="whitespace-pre-wrap"
            label={step.prompt}
            name="answer"
            type="password"
            autoComplete="one-time-code"
            autoFocus
          />
        </ActionForm>
      )}
      {step?.state === 'done' && (
        <Notice
          tone="good"
          title="Signed in"
          action={
            <Button autoFocus onClick={onClose}>
              Done
            </Button>
          }
        />
      )}
      {failure && (
        <Notice tone="bad" action={<Button onClick={() => mutate({ id })}>Try again</Button>}>
          {failure.message}
        </Notice>
      )}
    </Dialog>
  );
}

export function TestDialog({ login: { id, resource }, onClose }: LoginDialogProps): ReactNode {
  const { mutate, data: steps, error, isPending } = useMutation(api.logins.test.mutationOptions());
  useEffect(() => mutate({ id }), [mutate, id]);
  const failed = steps?.find(({ ok }) => !ok);
  return (
    <Dialog
      title={`Test the connection to ${resource}`}
      description="This runs a tiny real job, and follows it to its output."
      onClose={onClose}
    >
      {isPending && <Working>Testing. On a busy resource the job may have to wait.</Working>}
      <ErrorNotice error={error} />
      {steps && (
        <>
          <ol className="divide-y rounded-md border">
            {steps.map(({ name, ok, detail, milliseconds }) => (
              <li key={name} className="flex gap-2.5 px-3 py-2 [&>svg]:mt-0.5 [&>svg]:size-4 [&>svg]:shrink-0">
                {ok ? (
                  <CircleCheck aria-label="Passed" className="text-good" />
                ) : (
                  <CircleX aria-label="Failed" className="text-bad" />
                )}
                <div className="min-w-0 flex-1">
                  <p className="font-medium">{name}</p>
                  <p className="text-xs whitespace-pre-wrap text-muted wrap-anywhere">{detail}</p>
                </div>
                <span className="text-xs text-muted tabular-nums">{(milliseconds / 1000).toFixed(1)}s</span>
              </li>
            ))}
          </ol>
          <Notice tone={failed ? 'bad' : 'good'} title={failed ? `Failed at: ${failed.name}` : 'Every step passed'} />
        </>
      )}
    </Dialog>
  );
}

export function PublicKey({ login: { id, account, resource } }: { login: LoginView }): ReactNode {
  const key = useQuery(api.logins.publicKey.queryOptions({ id }, ownPace(false)));
  return (
    <div className="space-y-1.5">
      <p>
        Add this line to <code className="font-mono text-[13px]">~/.ssh/authorized_keys</code> of {account} at{' '}
        {resource}, or to the site's key portal. Then sign in.
      </p>
      <Loaded query={key}>{(text) => <Code label="public key" text={text.trim()} wrap />}</Loaded>
    </div>
  );
}

export function PublicKeyDialog({ login, onClose }: LoginDialogProps): ReactNode {
  return (
    <Dialog title="Public key" description="The private half never leaves the server." onClose={onClose}>
      <PublicKey login={login} />
    </Dialog>
  );
}

export function ShareDialog({ login, onClose }: LoginDialogProps): ReactNode {
  const [audience, setAudience] = useState<Audience>({
    sharing: login.sharing,
    grants: login.grants.map(({ id }) => id),
  });
  const share = useMutation(api.logins.share.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title="Who may use this login"
      description={`Their jobs run as ${login.account ?? 'its account'}, so each can read all that this account can, and the others' files.`}
      action="Save"
      mutation={share}
      onSubmit={() => share.mutate({ id: login.id, ...audience })}
      onClose={onClose}
    >
      <AudienceFields label="Open to" ownerId={login.owner.id} value={audience} onChange={setAudience} />
    </FormDialog>
  );
}

export function RemoveLoginDialog({ login, onClose }: LoginDialogProps): ReactNode {
  const remove = useMutation(api.logins.remove.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Remove the login at ${login.resource}?`}
      description="No more jobs run under it. Nothing at the site is deleted."
      action="Remove"
      danger
      mutation={remove}
      onSubmit={() => remove.mutate({ id: login.id })}
      onClose={onClose}
    />
  );
}
