import { useMutation, useQuery } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { joinLine } from '@/server/model/agent';
import { PILOT_PREFIX } from '@/server/model/pilots';
import { api } from '../api';
import { type Audience, AudienceFields } from '../logins/audience';
import { useViewer } from '../shell/viewer';
import { IconButton } from '../ui/button';
import { Card, Columns, Table } from '../ui/card';
import { Code } from '../ui/code';
import { Dialog, FormDialog } from '../ui/dialog';
import { FieldRow, Input } from '../ui/field';
import { Notice, toastError } from '../ui/notice';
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
  if (!tokens?.length) return null;
  return (
    <Card title="Lines not used yet" flush>
      <Table label="Join tokens">
        <Columns names={['Machine', 'Owner', 'Takes jobs of', 'Expires', '']} />
        <tbody>
          {tokens.map(({ id, name, owner, sharing, grants, expiresAt }) => (
            <tr key={id}>
              <td className="font-medium">{name ?? 'Any name'}</td>
              <td>{owner.name}</td>
              <td>{whoseJobs({ owner, sharing, grants: people.filter((person) => grants.includes(person.id)) })}</td>
              <td className="text-muted">
                <Moment at={expiresAt} />
              </td>
              <td className="text-right">
                <IconButton
                  label={`Revoke the line for ${name ?? 'any name'}`}
                  icon={Trash2}
                  onClick={() => revoke.mutate({ id })}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
