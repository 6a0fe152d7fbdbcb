import { useMutation, useQuery } from '@tanstack/react-query';
import { Plus, Terminal, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { TokenScope } from '@/server/model/rights';
import type { TokenView } from '@/server/model/views';
import { api } from '../api';
import { Button, IconButton } from '../ui/button';
import { Card } from '../ui/card';
import { Code } from '../ui/code';
import { Dialog, FormDialog } from '../ui/dialog';
import { Empty } from '../ui/empty';
import { Input, Select } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { Table } from '../ui/table';
import { Moment } from '../ui/time';

const SCOPE_LABELS: Record<TokenScope, string> = {
  all: 'All that you may',
  submit: 'Submit and steer your own jobs',
  read: 'Only read',
};

export function Tokens(): ReactNode {
  const tokens = useQuery(api.tokens.list.queryOptions());
  const [dialog, setDialog] = useState<ReactNode>();
  const close = (): void => setDialog(undefined);
  return (
    <Card
      title="API tokens"
      actions={
        <Button icon={Plus} onClick={() => setDialog(<CreateDialog onClose={close} />)}>
          New token
        </Button>
      }
      flush
    >
      <Loaded query={tokens}>
        {(list) =>
          list.length ? (
            <Table label="API tokens" columns={['Name', 'May', 'Starts with', 'Made', 'Expires', '']}>
              <tbody>
                {list.map((token) => (
                  <tr key={token.id}>
                    <td className="font-medium">{token.name}</td>
                    <td>{SCOPE_LABELS[token.scope]}</td>
                    <td className="font-mono text-xs">{token.start}</td>
                    <td className="text-muted">
                      <Moment at={token.createdAt} />
                    </td>
                    <td className="text-muted">{token.expiresAt ? <Moment at={token.expiresAt} /> : 'Never'}</td>
                    <td className="text-right">
                      <IconButton
                        label={`Revoke ${token.name}`}
                        icon={Trash2}
                        onClick={() => setDialog(<RevokeDialog token={token} onClose={close} />)}
                      />
                    </td>
                  </tr>
                ))}
              </tbody>
            </Table>
          ) : (
            <Empty icon={Terminal} title="No tokens">
              A token lets the command line or a program act as you.
            </Empty>
          )
        }
      </Loaded>
      {dialog}
    </Card>
  );
}

function CreateDialog({ onClose }: { onClose(): void }): ReactNode {
  const create = useMutation(api.tokens.create.mutationOptions({ gcTime: 0 }));
  if (create.data) {
    return (
      <Dialog
        title="Your new token"
        description="It is not shown again. These lines set up the command line."
        onClose={onClose}
      >
        <Code
          label="token"
          text={`export GRIDBROKER_URL=${location.origin}\nexport GRIDBROKER_TOKEN=${create.data.token}`}
          wrap
        />
      </Dialog>
    );
  }
  return (
    <FormDialog
      title="New token"
      description="Whoever holds it acts as you."
      action="Make the token"
      mutation={create}
      onSubmit={(value) =>
        create.mutate({
          name: value('name'),
          scope: value('scope') as TokenScope,
          days: Number(value('days')) || undefined,
        })
      }
      onClose={onClose}
    >
      <Input label="Name" name="name" placeholder="laptop" required />
      <Select label="May" name="scope" choices={Object.entries(SCOPE_LABELS)} />
      <Select
        label="Expires"
        name="days"
        defaultValue="90"
        choices={[
          ['30', 'In 30 days'],
          ['90', 'In 90 days'],
          ['365', 'In a year'],
          ['', 'Never'],
        ]}
      />
    </FormDialog>
  );
}

function RevokeDialog({ token: { id, name }, onClose }: { token: TokenView; onClose(): void }): ReactNode {
  const revoke = useMutation(api.tokens.revoke.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Revoke ${name}?`}
      description="Programs that use it stop working."
      action="Revoke"
      danger
      mutation={revoke}
      onSubmit={() => revoke.mutate({ id })}
      onClose={onClose}
    />
  );
}
