import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { type AlterationFile, alteration } from '@/server/model/alteration';
import type { Controlled } from '@/server/model/views';
import { api } from '../api';
import type { Codec } from '../form/codecs';
import { useForm } from '../form/use-form';
import { takesComputing, useResourceNames } from '../registry/use-resource-names';
import { FormDialog } from '../ui/dialog';
import { type Choices, FieldRow, Input, Select, TextArea } from '../ui/field';

const AS_BEFORE = 'As before';
/** No name can be this. */
const NONE = '-';
const orNone: Codec = { show: String, read: (text) => (text === NONE ? '' : text) };
const ALTER_FORM = { schema: alteration, codecs: { queue: orNone, resource: orNone } };

const choicesOf = (none: string, names: string[] = []): Choices => [
  ['', AS_BEFORE],
  [NONE, none],
  ...names.map((name) => [name, name] as const),
];

interface AlterDialogProps {
  title: string;
  ids: string[];
  onDone(result: Controlled): void;
  onClose(): void;
}

export function AlterDialog({ title, ids, onDone, onClose }: AlterDialogProps): ReactNode {
  const alter = useMutation(api.jobs.alter.mutationOptions({ onSuccess: onDone }));
  const queues = useQuery(api.config.choices.queryOptions()).data?.queues;
  const resources = useResourceNames(undefined, takesComputing);
  const { field, check, input } = useForm<unknown, AlterationFile>(ALTER_FORM, {});
  return (
    <FormDialog
      title={title}
      description="Only jobs that still wait in the broker can be changed."
      action="Change"
      mutation={alter}
      onSubmit={() =>
        Object.keys(input).length ? check() && alter.mutate({ ids, changes: input }, { onSuccess: onClose }) : onClose()
      }
      onClose={onClose}
    >
      <FieldRow>
        <Input label="Priority" placeholder={AS_BEFORE} hint="Only operators may raise it" {...field('priority')} />
        <Select label="Queue" choices={choicesOf('The default', queues)} {...field('queue')} />
        <Select label="Resource" choices={choicesOf('Any', resources)} {...field('resource')} />
      </FieldRow>
      <FieldRow>
        <Input label="Cpus" placeholder={AS_BEFORE} {...field('cpus')} />
        <Input label="Memory" placeholder={AS_BEFORE} hint="Per node, such as 16G" {...field('memory')} />
        <Input label="Time" placeholder={AS_BEFORE} hint="Such as 4h" {...field('time')} />
      </FieldRow>
      <TextArea
        rows={1}
        label="Requirements"
        placeholder={AS_BEFORE}
        hint="A ClassAd expression; true asks for nothing"
        {...field('requirements')}
      />
    </FormDialog>
  );
}
