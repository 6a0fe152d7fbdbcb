import type { ReactNode } from 'react';
import type { JobFile } from '@/server/model/job-file';
import type { Form } from '../form/use-form';
import { FieldRow, Input, TextArea } from '../ui/field';

/** What a job needs and what it brings back. `children` are its input files. */
export function MainFields({ form: { field }, children }: { form: Form<JobFile>; children: ReactNode }): ReactNode {
  return (
    <>
      <FieldRow>
        <Input label="Cpus" placeholder="1" hint="In all" {...field('cpus')} />
        <Input label="Memory" hint="Per node, such as 8G" {...field('memory')} />
        <Input label="Time" hint="At most, such as 1h30m" {...field('time')} />
      </FieldRow>
      {children}
      <TextArea
        rows={1}
        label="Output files"
        placeholder="results/*.csv"
        hint="Paths or patterns to bring back, one on each line"
        {...field('outputs')}
      />
    </>
  );
}
