import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { ActionForm, type ActionFormProps } from './action-form';
import { IconButton } from './button';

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
            className="relative mx-auto mt-[10vh] grid max-w-xl grid-cols-1 gap-4 rounded-xl border bg-surface p-5 shadow-2xl outline-none"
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

/** A dialog that ends in one action. With no children it asks for confirmation. */
export function FormDialog({ title, description, onClose, ...form }: DialogProps & ActionFormProps): ReactNode {
  return (
    <Dialog {...{ title, description, onClose }}>
      <ActionForm {...form} onBack={onClose} />
    </Dialog>
  );
}
