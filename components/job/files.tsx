import { useInfiniteQuery } from '@tanstack/react-query';
import { File, FileImage, Folder } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted, formatSize } from '@/server/model/units';
import type { OutputFile } from '@/server/model/views';
import { api } from '../api';
import { useAddress } from '../ui/address';
import { Button, DownloadLink } from '../ui/button';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { FilePreview, imageType } from './file-preview';
import { entriesOf, type FolderEntry, folderOf } from './folders';

/** The outputs, a folder at a time. The open file or folder is in the address. */
export function Files({ id, workdir }: { id: string; workdir?: string }): ReactNode {
  const outputs = useInfiniteQuery(
    api.jobs.outputs.infiniteQueryOptions({ id }, { getNextPageParam: (page) => page.nextCursor }),
  );
  const [path, open] = useAddress('file');
  const folder = folderOf(path);
  const archive = <DownloadLink href={`/api/jobs/${id}/archive?logs=true`}>All, with logs</DownloadLink>;
  return (
    <Card title="Files" actions={archive} flush>
      <Loaded query={outputs}>
        {({ pages }) => {
          const files = pages.flatMap(({ rows }) => rows);
          if (!files.length) {
            return (
              <p className="p-4 text-muted wrap-anywhere">
                {workdir
                  ? `Outputs stay in ${workdir}.`
                  : 'No output files have come back. Only those that the job names as outputs do.'}
              </p>
            );
          }
          const shown = files.find((file) => file.path === path);
          return (
            <>
              {folder && <Trail folder={folder} onOpen={open} />}
              <ul aria-label="Files" className="max-h-72 divide-y overflow-y-auto">
                {entriesOf(files, folder).map((entry) => (
                  <Entry key={entry.name} entry={entry} isOpen={entry.path === path} onOpen={open} />
                ))}
              </ul>
              {outputs.hasNextPage && (
                <div className="flex items-center justify-between border-t px-4 py-2 text-xs text-muted">
                  The first {counted(files.length, 'file')}
                  <Button onClick={() => outputs.fetchNextPage()}>Show more</Button>
                </div>
              )}
              {shown && <FilePreview file={shown} />}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Trail({ folder, onOpen }: { folder: string; onOpen(path: string): void }): ReactNode {
  const names = folder.split('/').slice(0, -1);
  return (
    <p className="border-b bg-page/70 px-4 py-2 font-mono text-[13px] wrap-anywhere">
      {['Outputs', ...names.slice(0, -1)].map((name, depth) => (
        <span key={depth}>
          <button
            type="button"
            className="link"
            onClick={() =>
              onOpen(
                names
                  .slice(0, depth)
                  .map((part) => `${part}/`)
                  .join(''),
              )
            }
          >
            {name}
          </button>
          {' / '}
        </span>
      ))}
      {names.at(-1)}
    </p>
  );
}

interface EntryProps {
  entry: FolderEntry<OutputFile>;
  isOpen: boolean;
  onOpen(path: string): void;
}

function Entry({ entry, isOpen, onOpen }: EntryProps): ReactNode {
  const { name, path, size } = entry;
  const Icon = 'file' in entry ? (imageType(name) ? FileImage : File) : Folder;
  return (
    <li className={`flex items-center gap-3 pr-2 ${isOpen ? 'bg-accent/5' : 'hover:bg-page/70'}`}>
      <button
        type="button"
        aria-expanded={'file' in entry ? isOpen : undefined}
        onClick={() => onOpen(isOpen ? folderOf(path) : path)}
        className="flex min-w-0 flex-1 items-center gap-2 py-2 pl-4 text-left font-mono text-[13px] -outline-offset-2 wrap-anywhere"
      >
        <Icon className="size-4 shrink-0 text-muted" />
        {name}
      </button>
      <span className="text-xs whitespace-nowrap text-muted tabular-nums">
        {'fileCount' in entry && `${counted(entry.fileCount, 'file')}, `}
        {formatSize(size)}
      </span>
      {'file' in entry ? <DownloadLink href={entry.file.url} title={`Download ${name}`} /> : <span className="w-7" />}
    </li>
  );
}
