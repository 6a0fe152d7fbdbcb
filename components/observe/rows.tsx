import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { JobFile } from '@/server/model/job-file';
import { valueAt, withValue } from '../form/draft';
import type { Form } from '../form/use-form';
import { Button, IconButton } from '../ui/button';

interface RowsProps {
  form: Form<JobFile>;
  /** Of a list of mappings. */
  path: string;
  noun: string;
  least: number;
  /** The fields of the row at this path. */
  children(path: string): ReactNode;
}

/** A list that rows can be added to and removed from. */
export function Rows({ form, path, noun, least, children }: RowsProps): ReactNode {
  const rows = (valueAt(form.input, path) ?? []) as object[];
  const replace = (changed: object[]): void =>
    form.load(withValue(form.input, path.split('.'), changed.length ? changed : undefined) as JobFile);
  return (
    <>
      {rows.map((_, at) => (
        <fieldset key={at} className="flex min-w-0 gap-2 max-sm:border-b max-sm:pb-4">
          <legend className="sr-only">{`${noun} ${at + 1}`}</legend>
          <div className="grid min-w-0 flex-1 grid-cols-[repeat(auto-fit,minmax(5.5rem,1fr))] gap-3">
            {children(`${path}.${at}`)}
          </div>
          {rows.length > least && (
            <div className="pt-7">
              <IconButton label={`Remove ${noun} ${at + 1}`} icon={X} onClick={() => replace(rows.toSpliced(at, 1))} />
            </div>
          )}
        </fieldset>
      ))}
      <Button icon={Plus} onClick={() => replace([...rows, {}])}>
        Add {noun}
      </Button>
    </>
  );
}
