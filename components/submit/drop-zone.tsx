import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Button } from '../ui/button';
import { toastError } from '../ui/notice';
import { chosenFiles, droppedFiles, type PickedFile } from './picked-files';

interface TakesFiles {
  onFiles(files: PickedFile[]): void;
  children: ReactNode;
}

/** For the pointer. Each has a PickButton near it for the keyboard. */
export function DropZone({ onFiles, className, children }: TakesFiles & { className?: string }): ReactNode {
  const [over, setOver] = useState(false);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: see above
    <div
      className={clsx('rounded-md', over && 'bg-accent/5 outline-2 outline-offset-2 outline-accent', className)}
      onDragOver={(event) => {
        if (!event.dataTransfer.types.includes('Files')) return;
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        if (!event.dataTransfer.types.includes('Files')) return;
        event.preventDefault();
        setOver(false);
        droppedFiles(event.dataTransfer).then(onFiles, toastError);
      }}
    >
      {children}
    </div>
  );
}

export function PickButton({
  picks,
  icon,
  onFiles,
  children,
}: TakesFiles & { picks: 'file' | 'files' | 'folder'; icon: LucideIcon }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={icon} onClick={() => input.current?.click()}>
        {children}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={picks === 'files'}
        {...(picks === 'folder' && { webkitdirectory: '' })}
        onChange={({ target }) => {
          onFiles(chosenFiles(target.files));
          target.value = '';
        }}
      />
    </>
  );
}
