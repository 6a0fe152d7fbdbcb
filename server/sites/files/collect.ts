import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import type { StoredFile } from '../../model/job';
import type { Task } from '../../model/launch';
import { outputOf } from '../shell/program';
import type { Shells } from '../shell/shells';
import type { Collected, Files } from '../site';
import { listResults } from './listing';

/** Saving a small file is mostly waiting for the disk, so several wait together. */
const SAVES_AT_ONCE = 16;
const BUFFER_BYTES = 1024 * 1024;

type Saved = Omit<StoredFile, 'path'>;

export async function collect(
  shells: Shells,
  tasks: Task[],
  patterns: string[],
  files: Pick<Files, 'save'>,
  inputs: string[] = [],
): Promise<Map<string, Collected>> {
  const { found, remains } = await listResults(shells, tasks, patterns, new Set(inputs));
  const results = new Map<string, Collected>(
    Array.from(remains, ([{ id }, { unfit, leftovers }]) => [
      id,
      { logs: {}, outputs: [], unmatched: patterns, unfit, leftovers },
    ]),
  );
  if (!found.length) return results;

  const saved = await download(
    shells,
    found.map(({ bytes }) => bytes),
    files,
  );
  for (const [at, file] of found.entries()) {
    const result = results.get(file.task.id);
    const content = saved[at];
    if (!result || !content) throw new Error('the archive of outputs is incomplete');
    if ('log' in file) {
      result.logs[file.log] = { hash: content.hash, size: content.size };
    } else {
      result.outputs.push({ path: file.path, ...content });
      result.unmatched = result.unmatched.filter((pattern) => !file.patterns.includes(pattern));
    }
  }
  for (const { outputs } of results.values()) outputs.sort((a, b) => (a.path < b.path ? -1 : 1));
  return results;
}

/** The files come in the order asked for, so the names in the archive decide nothing. */
async function download(shells: Shells, paths: Buffer[], files: Pick<Files, 'save'>): Promise<Saved[]> {
  let saved: Saved[] = [];
  const reply = await shells.run('transfer', {
    script: `unset TAR_OPTIONS; printf '%b\\0' ${paths.map(escaped).join(' ')} | tar -cP -f - --null -T -`,
    receive: async (stdout) => {
      const archive = extract();
      [saved] = await Promise.all([saveEntries(archive, paths.length, files), pipeline(stdout, archive)]);
    },
  });
  // A process that outlived its job may write to a log for ever.
  const onlyGrew = /^(tar: .*: file changed as we read it\n)+$/.test(reply.stderr);
  if (!onlyGrew) outputOf(reply, 'cannot fetch the outputs');
  return saved;
}

/** One shell word for printf's %b, which can carry any byte. */
function escaped(path: Buffer): string {
  const octal = (byte: string): string => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `'${path.toString('latin1').replace(/[^\w./-]/g, octal)}'`;
}

async function saveEntries(
  archive: ReturnType<typeof extract>,
  most: number,
  files: Pick<Files, 'save'>,
): Promise<Saved[]> {
  const saves: Promise<Saved>[] = [];
  const byName = new Map<string, Promise<Saved>>();
  for await (const entry of archive) {
    const { name, type, linkname, mode = 0 } = entry.header;
    if (saves.length === most) throw new Error('the archive holds files that were not asked for');
    await saves.at(-SAVES_AT_ONCE);
    // tar sends the content of hard-linked files once.
    let save = type === 'link' ? byName.get(linkname ?? '') : undefined;
    if (save) {
      entry.resume();
    } else {
      if (type !== 'file') throw new Error(`${name} is no longer a file`);
      const content = new PassThrough({ highWaterMark: BUFFER_BYTES });
      save = files.save(content).then((stored) => ({ ...stored, executable: (mode & 0o100) !== 0 }));
      await Promise.race([pipeline(Readable.from(entry), content), save]);
      byName.set(name, save);
    }
    saves.push(save);
  }
  return Promise.all(saves);
}
