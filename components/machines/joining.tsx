import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { joinLine } from '@/server/model/agent';
import { PILOT_PREFIX } from '@/server/model/pilots';
import { api } from '../api';
import { type Audience, AudienceFields } from '../logins/audience';
import { useViewer } from '../shell/viewer';
import { Code } from '../ui/code';
import { Dialog, FormDialog } from '../ui/dialog';
import { FieldRow, Input } from '../ui/field';
import { Notice, toastError } from '../ui/notice';
import { OpenOffers } from '../ui/offers';
import { Moment } from '../ui/time';
import { whoseJobs } from './standing';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export function JoinDialog({ onClose }: { onClose(): void }): ReactNode {
  const { id, isAdmin } = useViewer();
  const [audience, setAudience] = useState<Audience>({ sharing: 'private', grants: [] });
  const create = useMutation(api.agents.createToken.mutationOptions());
  if (create.data) return <JoinLine {...create.data} onClose={onClose} />;
  return (
    <FormDialog
      title="Offer a machine"
      description={`You get one line to run on it. ${isAdmin ? '' : 'It will take only your own jobs.'}`}
      action="Make the line"
      mutation={create}
      onSubmit={(value) =>
        create.mutate({
          ...audience,
          name: value('name').trim() || undefined,
          expires: value('expires').trim() || undefined,
        })
      }
      onClose={onClose}
    >
      <FieldRow>
        <Input label="Name" name="name" placeholder="Its host name" />
        <Input label="The line expires after" name="expires" placeholder="1h" />
      </FieldRow>
      {isAdmin && <AudienceFields label="Whose jobs it takes" ownerId={id} value={audience} onChange={setAudience} />}
      {(audience.sharing !== 'private' || audience.grants.length > 0) && (
        <Notice>Others' jobs run in a sandbox. Whoever controls the machine can read them.</Notice>
      )}
    </FormDialog>
  );
}

function JoinLine({ token, expiresAt, onClose }: { token: string; expiresAt: number; onClose(): void }): ReactNode {
  return (
    <Dialog
      title="Run this on the machine"
      description="It needs Linux, Node.js 20 and gridbroker, but no root."
      onClose={onClose}
    >
      <Code wrap label="the join line" text={joinLine(location.origin, token)} />
      <p className="text-muted">
        It works once, until <Moment at={expiresAt} />, and is not shown again. Write <code>agent install</code> for{' '}
        <code>agent</code> to make it a service.
      </p>
      {LOOPBACK.test(location.hostname) && (
        <Notice tone="warn">
          Only this computer knows the server as {location.host}. For another, change the address.
        </Notice>
      )}
    </Dialog>
  );
}

export function JoinTokens(): ReactNode {
  const tokens = useQuery(api.agents.tokens.queryOptions()).data?.filter(({ name }) => !name?.startsWith(PILOT_PREFIX));
  const people = useQuery(api.users.people.queryOptions()).data ?? [];
  const revoke = useMutation(api.agents.revokeToken.mutationOptions({ onError: toastError }));
  return (
    <OpenOffers
      title="Lines not used yet"
      label="Join tokens"
      offers={tokens}
      columns={{
        Machine: ({ name }) => name ?? 'Any name',
        Owner: ({ owner }) => owner.name,
        'Takes jobs of': (token) =>
          whoseJobs({ ...token, grants: people.filter(({ id }) => token.grants.includes(id)) }),
      }}
      revokeLabel={({ name }) => `Revoke the line for ${name ?? 'any name'}`}
      onRevoke={revoke.mutate}
    />
  );
}
