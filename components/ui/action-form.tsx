import type { ReactNode } from 'react';
import { Button } from './button';
import { ErrorNotice } from './notice';

export interface ActionFormProps {
  action: string;
  danger?: boolean;
  mutation: { isPending: boolean; error: { message: string } | null };
  /** `value` reads a control by its name. */
  onSubmit(value: (name: string) => string): void;
  onBack?(): void;
  children?: ReactNode;
}

/** Fields, the server's objection if there is one, and the button. */
export function ActionForm({ action, danger, mutation, onSubmit, onBack, children }: ActionFormProps): ReactNode {
  return (
    <form
      className="space-y-4"
      // A form sent before the page's scripts have loaded must not put a password in the address.
      method="post"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ''));
      }}
    >
      {children}
      <ErrorNotice error={mutation.error} />
      <div className="flex justify-end gap-2">
        {onBack && <Button onClick={onBack}>Back</Button>}
        <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={mutation.isPending}>
          {action}
        </Button>
      </div>
    </form>
  );
}
