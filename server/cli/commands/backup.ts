import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { invalid } from '../../model/errors';
import { counted, formatSize } from '../../model/units';
import type { Contents } from '../../store/backup/archive';
import { restoreBackup } from '../../store/backup/restore';
import { writeBackup } from '../../store/backup/write';
import { databaseUrl, dataDirectory } from '../../store/data-directory';
import { connect } from '../../store/database';
import { belongTogether, INSTALLATION_FILE } from '../../store/installation';
import { sqliteFile } from '../../store/sqlite-file';
import { MIGRATIONS } from '../migrations';
import { type JsonOption, print } from '../output';

const summary = ({ rows, files }: Contents): string => `${counted(rows, 'row')} and ${counted(files, 'file')}`;

/** Lets the work clean up after itself. A second Ctrl-C ends the process at once. */
async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => stop.abort());
  return work(stop.signal).catch((error) => {
    throw stop.signal.aborted ? new Error('Interrupted. Nothing was kept.') : error;
  });
}

export async function backup(file: string, options: JsonOption): Promise<void> {
  const data = dataDirectory();
  const url = databaseUrl(data);
  await checkSource(url, data);
  if (existsSync(file)) throw invalid(file, 'already exists');
  if (!existsSync(dirname(file))) throw invalid(dirname(file), 'is not a directory');
  if (resolve(file).startsWith(data + sep)) throw invalid(file, 'is inside the data directory');

  const partial = `${file}.${process.pid}.partial`;
  try {
    const contents = await interruptibly((signal) =>
      writeBackup(url, data, createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true, signal })),
    );
    await rename(partial, file);
    const bytes = statSync(file).size;
    const said = `Wrote ${summary(contents)} to ${file} (${formatSize(bytes)}). It holds keys and secrets: keep it private.`;
    print(options, { file, bytes, ...contents }, () => said);
  } finally {
    await rm(partial, { force: true });
  }
}

async function checkSource(url: string, data: string): Promise<void> {
  if (!existsSync(join(data, INSTALLATION_FILE))) throw invalid(data, "is not a server's data directory");
  if (!existsSync(sqliteFile(url) ?? data)) throw invalid(data, "has no database: set the server's DATABASE_URL");
  const db = connect(url);
  if (await belongTogether(db, data).finally(() => db.$disconnect())) return;
  throw invalid(data, 'belongs to another database: check DATABASE_URL');
}

export async function restore(file: string, options: JsonOption): Promise<void> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw invalid(file, 'is not a file');
  const directory = dataDirectory();
  const destination = { url: databaseUrl(directory), directory, migrations: MIGRATIONS };
  const contents = await interruptibly((signal) =>
    restoreBackup(() => createReadStream(file, { highWaterMark: 1024 * 1024, signal }), destination),
  );
  print(options, { data: directory, ...contents }, () => `Restored ${summary(contents)}. The data is in ${directory}.`);
}
