import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button, IconButton } from './button';
import { ErrorNotice } from './notice';

interface DialogProps {
  title: string;
  description: ReactNode;
  onClose(): void;
  children?: ReactNode;
}

/** Open for as long as it is rendered, so that its content starts afresh each time. */
export function Dialog({ title, description, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 overflow-y-auto bg-night/60 p-3">
          <Radix.Content
            onCloseAutoFocus={() => opener?.focus()}
            className="relative mx-auto mt-[10vh] max-w-xl space-y-4 rounded-xl border bg-surface p-5 shadow-2xl outline-none"
          >
            <div className="pr-8 wrap-anywhere">
              <Radix.Title className="text-base font-semibold">{title}</Radix.Title>
              <Radix.Description className="mt-1 text-muted">{description}</Radix.Description>
            </div>
            {children}
            <div className="absolute top-4 right-4">
              <IconButton label="Close" icon={X} onClick={onClose} />
            </div>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface FormDialogProps extends DialogProps {
  action: string;
  danger?: boolean;
  mutation: { isPending: boolean; error: { message: string } | null };
  onSubmit(): void;
}

/** A dialog that ends in one action. With no children it asks for confirmation. */
export function FormDialog({ action, danger, mutation, onSubmit, children, ...dialog }: FormDialogProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit();
        }}
      >
        {children}
        <ErrorNotice error={mutation.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={dialog.onClose}>Back</Button>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={mutation.isPending}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
