import { File, FilePlus, FileQuestionMark, Folder, FolderPlus, X } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { counted, formatSize } from '@/server/model/units';
import { IconButton } from '../ui/button';
import { Meter } from '../ui/meter';
import { DropZone, PickButton } from './drop-zone';
import type { Attachment, Attachments } from './use-attachments';

interface InputsProps {
  attachments: Attachments;
  /** For a missing one that the job can do without. */
  onDismiss?(name: string): void;
}

const ITEM = 'flex items-center gap-2 py-1 pr-1.5 pl-3 [&>svg]:size-4 [&>svg]:shrink-0';

export function Inputs({ attachments: { list, missing, add, remove }, onDismiss }: InputsProps): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">Input files</legend>
      <DropZone onFiles={add} className="border border-dashed border-edge">
        <ul className="max-h-64 divide-y overflow-y-auto border-b empty:hidden">
          {list.map((attachment) => (
            <Row key={attachment.name} attachment={attachment} onRemove={remove} />
          ))}
          {missing.map((name) => (
            <li key={name} className={`${ITEM} text-warn`}>
              <FileQuestionMark />
              <span className="min-w-0 flex-1 truncate font-mono text-[13px]">{name}</span>
              <span className="text-xs">Still to add</span>
              {onDismiss && <IconButton label={`Do without ${name}`} icon={X} onClick={() => onDismiss(name)} />}
            </li>
          ))}
        </ul>
        <div className="flex flex-wrap items-center gap-2 p-3">
          <p className="flex-1 basis-64 text-muted">Drop files or folders for the job's directory</p>
          <div className="flex flex-wrap gap-2">
            <PickButton picks="files" icon={FilePlus} onFiles={add}>
              Add files
            </PickButton>
            <PickButton picks="folder" icon={FolderPlus} onFiles={add}>
              Add a folder
            </PickButton>
          </div>
        </div>
      </DropZone>
    </fieldset>
  );
}

/** There may be thousands, and the form is drawn again at every key. */
const Row = memo(({ attachment, onRemove }: { attachment: Attachment; onRemove: Attachments['remove'] }) => (
  <li className={ITEM}>
    {attachment.name.endsWith('/') ? <Folder className="text-muted" /> : <File className="text-muted" />}
    <span className="min-w-0 flex-1 truncate font-mono text-[13px]">{attachment.name}</span>
    <Status {...attachment} />
    <IconButton label={`Remove ${attachment.name}`} icon={X} onClick={() => onRemove(attachment)} />
  </li>
));

function Status({ name, fileCount, bytes, sentBytes, files, error, pause }: Attachment): ReactNode {
  if (pause && !files && !error)
    return (
      <span role="status" className="text-xs text-muted">
        {pause}
      </span>
    );
  if (error)
    return (
      <span role="alert" className="text-xs text-bad">
        Not uploaded: {error}
      </span>
    );
  return (
    <>
      {!files && <Meter label={`Uploading ${name}`} value={sentBytes} max={bytes} />}
      <span className="text-xs whitespace-nowrap text-muted tabular-nums">
        {name.endsWith('/') && `${counted(fileCount, 'file')}, `}
        {!files && `${formatSize(sentBytes)} of `}
        {formatSize(bytes)}
      </span>
    </>
  );
}
