import clsx from 'clsx';
import { Copy } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { toast } from 'sonner';
import { IconButton } from './button';

export function Code({ label, text, wrap }: { label: string; text: string; wrap?: boolean }): ReactNode {
  const block = useRef<HTMLPreElement>(null);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      toast.success('Copied');
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      if (block.current) getSelection()?.selectAllChildren(block.current);
      toast.info('Selected: press Ctrl+C to copy');
    }
  }

  return (
    <figure aria-label={label} className="relative min-w-0 rounded-md border bg-sunken">
      <pre
        ref={block}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        className={clsx(
          'max-h-96 overflow-auto p-3 pr-11 font-mono text-xs leading-5',
          wrap && 'whitespace-pre-wrap wrap-anywhere',
        )}
      >
        {text}
      </pre>
      <div className="absolute top-2 right-2 flex rounded-md bg-sunken">
        <IconButton label={`Copy ${label}`} icon={Copy} onClick={copy} />
      </div>
    </figure>
  );
}
