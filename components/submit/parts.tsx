// What the forms for a job and for an observation share.
import { skipToken, useQuery } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ComponentType, ReactNode } from 'react';
import type { StoredFile } from '@/server/model/job';
import type { JobFile } from '@/server/model/job-file';
import { api, ownPace } from '../api';
import { Button } from '../ui/button';
import { Loaded } from '../ui/loaded';
import { ErrorNotice, Notice } from '../ui/notice';

export interface Earlier {
  from?: string;
  start: JobFile;
  stored: StoredFile[];
}

/** A form that is filled in from the job in the address, if there is one. */
export function FromEarlier({ form: Form }: { form: ComponentType<Earlier> }): ReactNode {
  const from = useSearchParams().get('from');
  const earlier = useQuery(api.jobs.get.queryOptions(from ? { id: from } : skipToken, ownPace(false)));
  if (!from) return <Form start={{}} stored={[]} />;
  return (
    <Loaded query={earlier}>
      {({ definition }) =>
        definition ? (
          <Form key={from} from={from} start={{ ...definition.file, inputs: undefined }} stored={definition.inputs} />
        ) : (
          <Notice tone="bad">Only its owner and admins can submit job {from} again.</Notice>
        )
      }
    </Loaded>
  );
}

/** Two columns: the fields, and what would come of them. */
export function SubmitFrame({ onSubmit, children }: { onSubmit(): void; children: ReactNode }): ReactNode {
  return (
    <form
      className="grid items-start gap-5 xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]"
      onKeyDown={(event) => {
        // Enter in a field would send a job that is half described.
        if (event.key !== 'Enter') return;
        if (event.ctrlKey || event.metaKey) event.currentTarget.requestSubmit();
        if (event.target instanceof HTMLInputElement) event.preventDefault();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

interface SubmitBarProps {
  action: string;
  mutation: { isPending: boolean; isSuccess: boolean; error: { message: string } | null };
  /** Why it cannot be submitted yet. */
  obstacle: string | false;
}

export function SubmitBar({ action, mutation: { isPending, isSuccess, error }, obstacle }: SubmitBarProps): ReactNode {
  return (
    <>
      <ErrorNotice error={error} />
      <div className="flex items-center justify-between gap-3">
        <p className="min-w-0 truncate text-xs text-muted">{obstacle || 'Ctrl+Enter also submits'}</p>
        <Button type="submit" variant="primary" icon={Send} busy={isPending || isSuccess} disabled={Boolean(obstacle)}>
          {action}
        </Button>
      </div>
    </>
  );
}

export function ImportNotice({ imported }: { imported: { source: string; notes: string[] } | Error }): ReactNode {
  if (imported instanceof Error)
    return (
      <Notice tone="bad" title="That could not be read">
        {imported.message}
      </Notice>
    );
  const { source, notes } = imported;
  return (
    <Notice tone="good" title={`Filled in from your ${source}`}>
      {notes.length > 0 && (
        <ul className="list-disc pl-4">
          {[...new Set(notes)].map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
    </Notice>
  );
}
