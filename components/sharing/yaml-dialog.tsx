import { useMutation } from '@tanstack/react-query';
import { isTRPCClientError } from '@trpc/client';
import { type ReactNode, useState } from 'react';
import { stringify } from 'yaml';
import type { AppRouter } from '@/server/api/router';
import { partFile, type WholeFile } from '@/server/model/configuration/merge';
import { readDocument } from '@/server/model/document';
import { InputError } from '@/server/model/errors';
import type { Reconfigured } from '@/server/model/sharing-views';
import { client } from '../api';
import { Code } from '../ui/code';
import { Dialog, FormDialog } from '../ui/dialog';
import { Checkbox, TextArea } from '../ui/field';
import { Notice } from '../ui/notice';
import { reportChanges } from './edit-dialog';

export function ExportDialog({ file, onClose }: { file: WholeFile; onClose(): void }): ReactNode {
  return (
    <Dialog
      title="Export"
      description="The whole configuration. It holds no keys, passwords or tokens."
      onClose={onClose}
    >
      <Code label="configuration" text={stringify(file, { lineWidth: 0 })} />
    </Dialog>
  );
}

interface Import {
  text: string;
  replace: boolean;
  dryRun: boolean;
}

async function importText({ text, ...options }: Import): Promise<Reconfigured> {
  const { written: config, locate } = readDocument(partFile, text);
  return client.config.import.mutate({ config, ...options }).catch((error: unknown) => {
    const problems = isTRPCClientError<AppRouter>(error) && error.data?.problems;
    throw problems ? new InputError(problems.map(locate)) : error;
  });
}

/** Shows what would change, and then changes it. */
export function ImportDialog({ onClose }: { onClose(): void }): ReactNode {
  const [text, setText] = useState('');
  const [replace, setReplace] = useState(false);
  const mutation = useMutation({ mutationFn: importText });
  const isChecked = mutation.isSuccess && mutation.variables.text === text && mutation.variables.replace === replace;
  function onSuccess(result: Reconfigured, { dryRun }: Import): void {
    if (dryRun) return;
    reportChanges(result);
    onClose();
  }
  return (
    <FormDialog
      title="Import"
      description="The whole configuration or any part of it. Entries are merged by name."
      action={isChecked ? 'Import' : 'Check'}
      mutation={mutation}
      onSubmit={() => mutation.mutate({ text, replace, dryRun: !isChecked }, { onSuccess })}
      onClose={onClose}
    >
      <TextArea
        label="YAML"
        rows={10}
        placeholder="queues: [{name: small, slots: 2}]"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Checkbox
        label="Remove what is not in it"
        hint="Resources always stay"
        checked={replace}
        onChange={() => setReplace(!replace)}
      />
      {isChecked && <Notice title="What the import does">{mutation.data.changes.join('\n') || 'Nothing.'}</Notice>}
    </FormDialog>
  );
}
