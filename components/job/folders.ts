import { groupBy, sum } from '@/server/model/lists';

export type FolderEntry<File> = { name: string; path: string; size: number } & ({ file: File } | { fileCount: number });

const NATURAL = new Intl.Collator('en', { numeric: true });

/** The folder that holds this path, with its slash. The top is empty text. */
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

/** What lies directly in a folder: its folders, whose names end in a slash, then its files. */
export function entriesOf<File extends { path: string; size: number }>(
  files: File[],
  folder: string,
): FolderEntry<File>[] {
  const inside = files.filter(({ path }) => path.startsWith(folder));
  const byName = groupBy(inside, ({ path }) =>
    path.slice(folder.length, path.indexOf('/', folder.length) + 1 || undefined),
  );
  return Array.from(byName, ([name, group]) => ({
    name,
    path: folder + name,
    size: sum(group, ({ size }) => size),
    ...(name.endsWith('/') ? { fileCount: group.length } : { file: group[0] as File }),
  })).sort((a, b) => Number('file' in a) - Number('file' in b) || NATURAL.compare(a.name, b.name));
}
