import type { Writable } from 'node:stream';
import pLimit from 'p-limit';
import { pack } from 'tar-stream';
import { messageOf } from '../../model/errors';
import type { StoredFile } from '../../model/job';
import { inputDirectory, type Launch } from '../../model/launch';
import { quote } from '../../translators/shell';
import { outputOf } from '../shell/program';
import type { Shells } from '../shell/shells';
import type { Files } from '../site';

/** The archive's last entry. tar takes some archives that were cut short for whole ones. */
const COMPLETE = 'complete';

/** Sends a login's inputs, each once. */
export class Inputs {
  /** By the file's path at the resource. */
  private readonly underWay = new Map<string, Promise<void>>();
  /** Fewer than there are shells for transfers, so that results can still come back. */
  private readonly uploads = pLimit(2);

  constructor(private readonly shells: Shells) {}

  async stage({ workdir, inputs }: Launch, files: Files): Promise<void> {
    const directory = inputDirectory(workdir);
    const wanted = new Map(inputs.map((input) => [`${directory}/${input.hash}`, input]));
    const ours = [...wanted].filter(([path]) => !this.underWay.has(path));
    if (ours.length) {
      const transfer = this.sendMissing(
        directory,
        ours.map(([, input]) => input),
        files,
      ).finally(() => {
        for (const [path] of ours) this.underWay.delete(path);
      });
      for (const [path] of ours) this.underWay.set(path, transfer);
    }
    await Promise.all(new Set([...wanted.keys()].map((path) => this.underWay.get(path))));
  }

  private async sendMissing(directory: string, inputs: StoredFile[], files: Files): Promise<void> {
    const failure = `cannot send inputs to ${directory}`;
    const listing = await this.shells.run('look', { script: listMissing(directory, inputs) });
    const absent = new Set(outputOf(listing, failure).split('\n'));
    const missing = inputs.filter(({ hash }) => absent.has(hash));
    if (!missing.length) return;
    const input = archiveOf(missing, files);
    outputOf(await this.uploads(() => this.shells.run('transfer', { script: unpack(directory), input })), failure);
  }
}

/** Those that are there are touched, which keeps them from being pruned before the launch names them. */
function listMissing(directory: string, inputs: StoredFile[]): string {
  return `umask 077; mkdir -p ${quote(directory)} && cd ${quote(directory)} || exit
hashes=${quote(inputs.map(({ hash }) => hash).join(' '))}
echo $hashes | xargs touch -c || exit
for hash in $hashes; do [ -f $hash ] || echo $hash; done`;
}

/** Files get their final names only once all have arrived. */
function unpack(directory: string): string {
  return `cd ${quote(directory)} && incoming=$(mktemp -d "$PWD/.incoming-XXXXXXXX") || exit
trap 'cd /; rm -rf "$incoming"' EXIT
trap 'exit 1' HUP PIPE TERM
unset TAR_OPTIONS
cd "$incoming" && tar -xmB -b 512 -f - && rm ${COMPLETE} && ls | xargs sh -c 'mv -f "$@" ..' sh`;
}

async function* archiveOf(inputs: StoredFile[], files: Files): AsyncGenerator<Buffer> {
  const archive = pack();
  let at = 0;
  const fail = (error: Error): void => archive.destroy(error);
  const addNext = (): void => {
    const input = inputs[at];
    if (!input) {
      archive.entry({ name: COMPLETE }, '');
      archive.finalize();
      return;
    }
    const content = files.open(input.hash).on('error', fail);
    const entry = archive.entry({ name: input.hash, size: input.size, mode: 0o600 }, (error) => {
      content.destroy();
      if (error) return;
      at++;
      addNext();
    });
    content.pipe(entry.on('error', fail) as unknown as Writable);
  };
  try {
    addNext();
    yield* archive as AsyncIterable<Buffer>;
  } catch (error) {
    throw new Error(`cannot read the input ${inputs[at]?.path}: ${messageOf(error)}`);
  }
}
