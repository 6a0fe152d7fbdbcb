import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { toast } from 'sonner';
import type { z } from 'zod';
import type { Tree, WholeFile } from '@/server/model/configuration/merge';
import type { Reconfigured } from '@/server/model/sharing-views';
import { api } from '../api';
import { type FormShape, valueAt, withValue } from '../form/draft';
import { type Form, useForm } from '../form/use-form';
import { FormDialog } from '../ui/dialog';
import { FieldRow, Input, Select, TextArea } from '../ui/field';
import type { FormField } from './sections';

export function reportChanges({ changes, applied }: Reconfigured): void {
  const description = applied ? undefined : 'This takes effect when the engine is back.';
  toast.success(changes.length ? 'Saved' : 'Nothing changed', { description });
}

interface EditDialogProps {
  title: string;
  description: string;
  schema: z.ZodType;
  rows: FormField[][];
  start: Tree;
  file: WholeFile;
  /** The part of a configuration file that holds these values. */
  partOf(values: Tree): Tree;
  onClose(): void;
}

export function EditDialog({ schema, rows, start, file, partOf, ...dialog }: EditDialogProps): ReactNode {
  const shape = useMemo(() => {
    const codecs = Object.fromEntries(rows.flat().flatMap(({ key, codec }) => (codec ? [[key, codec]] : [])));
    return { schema, codecs } as FormShape<unknown, Tree>;
  }, [schema, rows]);
  const form = useForm(shape, start);
  const save = useMutation(api.config.import.mutationOptions({ onSuccess: reportChanges }));

  /** Only what was edited, so that another admin's change to the rest stays. Null removes a value. */
  function edited(): Tree {
    let values: unknown = {};
    for (const { key } of rows.flat()) {
      const value = valueAt(form.input, key);
      if (value !== valueAt(start, key)) values = withValue(values, key.split('.'), value ?? null);
    }
    return values as Tree;
  }

  const error = save.error && { message: save.error.message.replace(/^\w+\.0(\.|: )/gm, '') };
  return (
    <FormDialog
      {...dialog}
      action="Save"
      mutation={{ isPending: save.isPending, error }}
      onSubmit={() => form.check() && save.mutate({ config: partOf(edited()) }, { onSuccess: dialog.onClose })}
    >
      {rows.map((row) => (
        <FieldRow key={row[0]?.key}>
          {row.map((field) => (
            <Control key={field.key} {...{ field, form, file }} />
          ))}
        </FieldRow>
      ))}
    </FormDialog>
  );
}

function Control({ field, form, file }: { field: FormField; form: Form<Tree>; file: WholeFile }): ReactNode {
  const { key, label, hint, placeholder, choices, names, isMultiline } = field;
  const props = { label, hint, ...form.field(key) };
  if (choices) return <Select {...props} choices={choices} />;
  if (isMultiline) return <TextArea {...props} placeholder={placeholder} />;
  const suggestions = names && file[names]?.map(({ name }) => String(name));
  return <Input {...props} placeholder={placeholder} suggestions={suggestions} />;
}
