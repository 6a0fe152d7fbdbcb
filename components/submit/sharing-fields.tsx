import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { JobFile } from '@/server/model/job-file';
import { api } from '../api';
import type { Form } from '../form/use-form';
import { type Choices, FieldRow, Input, Select } from '../ui/field';
import { Fold } from '../ui/fold';

export function QueueAndProject({ form: { field } }: { form: Form<JobFile> }): ReactNode {
  const { queues = [], projects = [], defaultQueue } = useQuery(api.config.choices.queryOptions()).data ?? {};
  // A loaded file may name one that is not on offer.
  const choices = (path: string, none: string, names: string[]): Choices =>
    [...new Set(['', ...names, field(path).value])].map((name) => [name, name || none]);
  return (
    <FieldRow>
      <Select
        label="Queue"
        choices={choices('queue', defaultQueue ? `The default: ${defaultQueue}` : 'None', queues)}
        {...field('queue')}
      />
      <Select label="Project" choices={choices('project', 'None', projects)} {...field('project')} />
    </FieldRow>
  );
}

export function SharingFields({ form }: { form: Form<JobFile> }): ReactNode {
  const { field, uses } = form;
  const { licences } = useQuery(api.config.choices.queryOptions()).data ?? {};
  return (
    <Fold
      title="Queue and priority"
      summary="Queue, project, deadline, licences"
      reveal={uses('queue', 'project', 'priority', 'deadline', 'acceptableWait', 'licences')}
    >
      <QueueAndProject form={form} />
      <FieldRow>
        <Input label="Priority" placeholder="0" hint="Down to -1023. Operators may raise it." {...field('priority')} />
        <Input
          label="Deadline"
          placeholder="2027-03-01 08:00"
          hint="Its priority grows until then"
          {...field('deadline')}
        />
      </FieldRow>
      <FieldRow>
        <Input label="Acceptable wait" placeholder="By its length" hint="Such as 2h" {...field('acceptableWait')} />
        <Input label="Licences" placeholder="matlab:1" suggestions={licences} {...field('licences')} />
      </FieldRow>
    </Fold>
  );
}
