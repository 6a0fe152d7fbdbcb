// Finds the files that a job's `inputs` name, and where each goes in the job's directory.
import type { Stats } from 'node:fs';
import { access, constants, readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { InputError, type Problem } from '../model/errors';
import { LIMITS } from '../model/limits';
import { isPattern } from '../model/paths';
import { reasonOf } from './files';

export interface InputFile {
  /** On this machine. */
  source: string;
  /** In the job's directory. */
  path: string;
  size: number;
  executable: boolean;
}

/** A relative path inside `base` is kept. Anything else arrives at the top, under its own name. */
export async function findInputs(inputs: string[], base: string): Promise<InputFile[]> {
  const found = new Map<string, InputFile>();
  const add = (file: InputFile): void => {
    const other = found.get(file.path)?.source ?? file.source;
    if (other !== file.source) throw new Error(`${other} and ${file.source} would both arrive as "${file.path}"`);
    found.set(file.path, file);
    if (found.size > LIMITS.inputFiles)
      throw new Error(`more than ${LIMITS.inputFiles} files: pack them in an archive`);
  };

  const problems: Problem[] = [];
  for (const [at, input] of inputs.entries()) {
    try {
      for (const source of await expand(input, base)) {
        const path = relative(base, source);
        const isElsewhere = /^~?\//.test(input) || /^\.\.(\/|$)/.test(path);
        for await (const file of walk(source, isElsewhere ? basename(source) : path, [])) add(file);
      }
    } catch (error) {
      const { path } = error as NodeJS.ErrnoException;
      problems.push({ path: `inputs.${at}`, message: `${path ? `${path}: ` : ''}${reasonOf(error)}` });
      if (found.size > LIMITS.inputFiles) break;
    }
  }
  if (problems.length) throw new InputError(problems);
  return [...found.values()];
}

async function expand(input: string, base: string): Promise<string[]> {
  if (!input) throw new Error('is empty');
  const typed = input.replace(/^~(?=\/|$)/, homedir);
  const literal = resolve(base, typed);
  if (!isPattern(input) || (await stat(literal).catch(() => false))) return [literal];
  const { glob } = await import('glob');
  const matches = await glob(typed, { cwd: base, absolute: true, noext: true });
  if (!matches.length) throw new Error(`no file in ${base} matches "${input}"`);
  return matches.sort();
}

/** Follows symbolic links, since what they point at is not on the resource. */
async function* walk(source: string, path: string, above: Stats[]): AsyncGenerator<InputFile> {
  const stats = await stat(source);
  if (stats.isFile()) {
    await access(source, constants.R_OK);
    yield { source, path, size: stats.size, executable: Boolean(stats.mode & constants.S_IXUSR) };
    return;
  }
  if (!stats.isDirectory()) throw new Error(`${source} is neither a file nor a directory`);
  if (above.some(({ dev, ino }) => dev === stats.dev && ino === stats.ino)) {
    throw new Error(`${source} is a link to a directory that holds ${dirname(source)}`);
  }
  for (const name of (await readdir(source)).sort())
    yield* walk(join(source, name), join(path, name), [...above, stats]);
}
