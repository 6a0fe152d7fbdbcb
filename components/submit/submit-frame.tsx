import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { ErrorNotice } from '../ui/notice';

interface SubmitFrameProps {
  action: string;
  mutation: { isPending: boolean; isSuccess: boolean; error: { message: string } | null };
  /** Why it cannot be submitted yet. */
  obstacle?: string;
  onSubmit(): void;
  previewTitle: string;
  preview: ReactNode;
  children: ReactNode;
}

/** Two columns: the fields, and what would come of them above the button. */
export function SubmitFrame(props: SubmitFrameProps): ReactNode {
  const { action, mutation, obstacle, onSubmit, previewTitle, preview, children } = props;
  const isSent = mutation.isPending || mutation.isSuccess;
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
        if (!obstacle && !isSent) onSubmit();
      }}
    >
      <div className="min-w-0 space-y-5">{children}</div>
      <Card title={previewTitle} className="xl:sticky xl:top-5" flush>
        <div className="overflow-y-auto xl:max-h-[calc(100dvh-15rem)]">{preview}</div>
        <div className="space-y-3 border-t p-4">
          <ErrorNotice error={mutation.error} />
          <div className="flex items-center justify-between gap-3">
            <p className="min-w-0 truncate text-xs text-muted">{obstacle ?? 'Ctrl+Enter also submits'}</p>
            <Button type="submit" variant="primary" icon={Send} busy={isSent} disabled={Boolean(obstacle)}>
              {action}
            </Button>
          </div>
        </div>
      </Card>
    </form>
  );
}
