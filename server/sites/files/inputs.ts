import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import type { StoredFile } from '../../model/job';
import { inputDirectory, type Launch } from '../../model/launch';
import { sum } from '../../model/lists';
import { MiB } from '../../model/units';
import { quote } from '../../translators/shell';
import { outputOf } from '../shell/program';
import { inherited } from '../shell/route';
import type { Shells } from '../shell/shells';
import type { Files } from '../site';
import { INCOMING } from './cleaning';

/** The bytes pass the server by, so it cannot watch their progress and allows for a slow line instead. */
const SECONDS_PER_MEBIBYTE = 5;
/** In blocks of 512 bytes. With tar's default of 20, system calls would limit the speed. */
const RECORD_BLOCKS = '256';

/** Writes a tar archive in which each file is named by its hash, in any folder. */
export type Packer = (inputs: StoredFile[], destination: Writable) => Promise<void>;

/** Sends a login's inputs, each once. */
export class Inputs {
  /** By the file's path at the resource. */
  private readonly underWay = new Map<string, Promise<void>>();
  /** Fewer than there are shells for transfers, so that results can still come back. */
  private readonly uploads = pLimit(2);

  constructor(private readonly shells: Shells) {}

  async stage({ workdir, inputs }: Launch, pack: Packer): Promise<void> {
    const directory = inputDirectory(workdir);
    const wanted = new Map(inputs.map((input) => [`${directory}/${input.hash}`, input]));
    const ours = [...wanted].filter(([path]) => !this.underWay.has(path));
    if (ours.length) {
      const transfer = this.sendMissing(
        directory,
        ours.map(([, input]) => input),
        pack,
      ).finally(() => {
        for (const [path] of ours) this.underWay.delete(path);
      });
      for (const [path] of ours) this.underWay.set(path, transfer);
    }
    await Promise.all(new Set([...wanted.keys()].map((path) => this.underWay.get(path))));
  }

  private async sendMissing(directory: string, inputs: StoredFile[], pack: Packer): Promise<void> {
    const failure = `cannot send inputs to ${directory}`;
    const listing = await this.shells.run('look', { script: listMissing(directory, inputs) });
    const absent = new Set(outputOf(listing, failure).split('\n'));
    const missing = inputs.filter(({ hash }) => absent.has(hash));
    if (missing.length) await this.uploads(() => this.send(directory, missing, pack));
  }

  /** Files get their final names only once both ends have succeeded, since tar fills what it cannot read with zeros. */
  private async send(directory: string, inputs: StoredFile[], pack: Packer): Promise<void> {
    const failure = `cannot send inputs to ${directory}`;
    const incoming = quote(`${directory}/${INCOMING}${randomUUID()}`);
    let packing: Promise<void> | undefined;
    try {
      const unpacked = await this.shells.run('transfer', {
        script: `unset TAR_OPTIONS; umask 077; mkdir ${incoming} && tar -xmoB -b ${RECORD_BLOCKS} -f - -C ${incoming}`,
        extraSeconds: sum(inputs, ({ size }) => Math.floor(size / MiB) * SECONDS_PER_MEBIBYTE),
        feed: async (stdin) => {
          // A failure at the far end says more, so it is looked at first.
          packing = pack(inputs, stdin);
          await Promise.allSettled([packing]);
        },
      });
      outputOf(unpacked, failure);
      await packing;
    } catch (error) {
      await this.shells.run('transfer', { script: `rm -rf ${incoming}` }).catch(() => {});
      throw error;
    }
    const script = `find ${incoming} -type f -exec sh -c 'mv -f "$@" "$0"' ${quote(directory)} {} + && rm -rf ${incoming}`;
    outputOf(await this.shells.run('transfer', { script }), failure);
  }
}

/** Those that are there are touched, which keeps them from being pruned before the launch names them. */
function listMissing(directory: string, inputs: StoredFile[]): string {
  return `umask 077; mkdir -p ${quote(directory)} && cd ${quote(directory)} || exit
hashes=${quote(inputs.map(({ hash }) => hash).join(' '))}
echo $hashes | xargs touch -c || exit
for hash in $hashes; do [ -f $hash ] || echo $hash; done`;
}

/** tar writes straight to the destination's descriptor, and ends when its reader does. */
export async function packStored(files: Files, inputs: StoredFile[], destination: Writable): Promise<void> {
  const paths = inputs.map(({ hash }) => files.pathOf(hash));
  const tar = spawn('tar', ['-c', '-b', RECORD_BLOCKS, '-f', '-', '-C', '/', '--null', '-T', '-'], {
    env: inherited(/^PATH$/) as NodeJS.ProcessEnv,
    stdio: ['pipe', destination, 'pipe'],
  });
  tar.stdin.on('error', () => {}).end(paths.map((path) => `${path.slice(1)}\0`).join(''));
  const [[status], stderr] = await Promise.all([once(tar, 'exit'), text(tar.stderr)]);
  outputOf({ status: status ?? 1, stdout: '', stderr }, 'cannot read the inputs');
  const damaged = inputs.find(({ size }, at) => statSync(paths[at] as string).size !== size);
  if (damaged)
    throw new Error(`the stored copy of ${damaged.path}, ${damaged.hash}, no longer has ${damaged.size} bytes`);
}
