import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { StoredFile } from '@/server/model/job';
import type { JobFile } from '@/server/model/job-file';
import { api } from '../api';
import { FormDialog } from '../ui/dialog';
import { Checkbox, Input } from '../ui/field';

interface SaveDialogProps {
  job: JobFile;
  inputs: StoredFile[];
  onClose(): void;
}

/** Keeps the submit form as a template. Its variables may become the parameters. */
export function SaveTemplateDialog({ job, inputs, onClose }: SaveDialogProps): ReactNode {
  const router = useRouter();
  const save = useMutation(
    api.templates.save.mutationOptions({ onSuccess: ({ id }) => router.push(`/templates/${id}`) }),
  );
  const variables = Object.entries(job.env ?? {});

  function onSubmit(value: (name: string) => string): void {
    const asked = variables.filter(([name]) => value(`ask ${name}`));
    const kept = variables.filter((variable) => !asked.includes(variable));
    const file = {
      name: value('name'),
      description: value('description').trim() || undefined,
      parameters: Object.fromEntries(asked.map(([name, text]) => [name, { default: text }])),
      job: { ...job, env: kept.length ? Object.fromEntries(kept) : undefined },
    };
    save.mutate({ file, inputs });
  }

  return (
    <FormDialog
      title="Save as a template"
      description="The fields and input files are kept, for you alone until you share them."
      action="Save template"
      mutation={save}
      {...{ onSubmit, onClose }}
    >
      <Input label="Name" name="name" required defaultValue={String(job.name ?? '').replaceAll(' ', '-')} />
      <Input label="Description" name="description" />
      {variables.map(([name]) => (
        <Checkbox key={name} name={`ask ${name}`} label={`Ask for ${name} each time`} defaultChecked />
      ))}
    </FormDialog>
  );
}
