// Brings listed files into the store, up to each task's caps.
import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import type { StoredFile } from '../../model/job';
import type { Task } from '../../model/launch';
import type { Caps } from '../../model/storage';
import { formatSize } from '../../model/units';
import { outputOf } from '../shell/program';
import type { Shells } from '../shell/shells';
import type { Files } from '../site';
import type { Found } from './listing';

/** Saving a small file is mostly waiting for the disk, so several wait together. */
const SAVES_AT_ONCE = 16;
const BUFFER_BYTES = 1024 * 1024;

type Saved = Omit<StoredFile, 'path'>;

/** One shell word for printf's %b, which can carry any byte. */
function escaped(path: Buffer): string {
  const octal = (byte: string): string => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `'${path.toString('latin1').replace(/[^\w./-]/g, octal)}'`;
}

export class Download {
  readonly saves: Map<Found, Promise<Saved>> = new Map();
  /** The logs that were cut, and for each task the first output that passed the cap. Those after it stay too. */
  readonly oversize: Set<Found> = new Set();
  private readonly outputBytes = new Map<Task, number>();
  private readonly caps: Caps;

  constructor(
    private readonly shells: Shells,
    private readonly files: Pick<Files, 'save' | 'limits'>,
  ) {
    this.caps = files.limits ?? { logBytes: Infinity, outputBytes: Infinity };
  }

  /** A size is known only once its file is next, so an oversize one breaks off the archive, and a new one has the rest. */
  async fetch(found: Found[]): Promise<void> {
    if (!found.length) return;
    const known = this.oversize.size;
    const [transfer] = await Promise.allSettled([this.transfer(found)]);
    const file = [...this.oversize][known];
    if (!file) return transfer.status === 'rejected' ? Promise.reject(transfer.reason) : undefined;
    if ('log' in file) await this.fetchEnds(file);
    const isBarred = (other: Found): boolean => other.task === file.task && 'path' in other && 'path' in file;
    await this.fetch(found.filter((other) => !this.saves.has(other) && !isBarred(other)));
  }

  /** The files come in the order asked for, so the names in the archive decide nothing. */
  private async transfer(found: Found[]): Promise<void> {
    const paths = found.map(({ bytes }) => escaped(bytes)).join(' ');
    const reply = await this.shells.run('transfer', {
      script: `unset TAR_OPTIONS; printf '%b\\0' ${paths} | tar -cP -f - --null -T -`,
      receive: async (stdout) => {
        const archive = extract();
        const saving = this.saveEntries(archive, found);
        // Why a save failed says more than that the archive was closed.
        await Promise.all([
          saving,
          pipeline(stdout, archive).catch((error) => saving.then(() => Promise.reject(error))),
        ]);
      },
    });
    // A process that outlived its job may write to a log for ever.
    const onlyGrew = /^(tar: .*: file changed as we read it\n)+$/.test(reply.stderr);
    if (!onlyGrew) outputOf(reply, 'cannot fetch the outputs');
    if (!found.every((file) => this.saves.has(file))) throw new Error('the archive of outputs is incomplete');
  }

  private async saveEntries(archive: ReturnType<typeof extract>, found: Found[]): Promise<void> {
    const saves: Promise<Saved>[] = [];
    const byName = new Map<string, Promise<Saved>>();
    for await (const entry of archive) {
      const { name, type, linkname, mode = 0, size = 0 } = entry.header;
      const file = found[saves.length];
      if (!file) throw new Error('the archive holds files that were not asked for');
      this.charge(file, size);
      await saves.at(-SAVES_AT_ONCE);
      // tar sends the content of hard-linked files once.
      let save = type === 'link' ? byName.get(linkname ?? '') : undefined;
      if (save) {
        entry.resume();
      } else {
        if (type !== 'file') throw new Error(`${name} is no longer a file`);
        const content = new PassThrough({ highWaterMark: BUFFER_BYTES });
        save = this.files.save(content, size).then((stored) => ({ ...stored, executable: (mode & 0o100) !== 0 }));
        await Promise.race([pipeline(Readable.from(entry), content), save]);
        byName.set(name, save);
      }
      saves.push(save);
      this.saves.set(file, save);
    }
    await Promise.all(saves);
  }

  private charge(file: Found, size: number): void {
    const total = (this.outputBytes.get(file.task) ?? 0) + size;
    if ('path' in file) this.outputBytes.set(file.task, total);
    if ('log' in file ? size <= this.caps.logBytes : total <= this.caps.outputBytes) return;
    this.oversize.add(file);
    throw new Error('a file passes its cap');
  }

  private async fetchEnds(log: Found): Promise<void> {
    const half = Math.floor(this.caps.logBytes / 2);
    const note = `[gridbroker: this log passed ${formatSize(this.caps.logBytes)}, so its middle is left out]`;
    const reply = await this.shells.run('transfer', {
      script: `log=$(printf %b ${escaped(log.bytes)}); head -c ${half} "$log" && printf '\\n%s\\n' '${note}' && tail -c ${half} "$log"`,
      receive: async (stdout) => {
        const stored = await this.files.save(Readable.from(stdout, { objectMode: false }), this.caps.logBytes);
        this.saves.set(log, Promise.resolve({ ...stored, executable: false }));
      },
    });
    outputOf(reply, 'cannot fetch the log');
  }
}
