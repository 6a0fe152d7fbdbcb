// What a login's shell says of its own account.
import { writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Need } from '../model/job';
import type { LoginSurvey, Survey } from '../model/survey';
import { quote, quotePath } from '../translators/shell';
import type { Conversation } from '../translators/translator';
import { MODULE_INIT } from '../translators/wrapper';
import { outputOf } from './shell/program';

const DEFAULT_WORKDIR = '~/.gridbroker';

/** Where HTCondor's spelling is not that of uname. */
const CONDOR_NAMES: Record<string, string> = {
  Linux: 'LINUX',
  Darwin: 'macOS',
  FreeBSD: 'FREEBSD',
  x86_64: 'X86_64',
  amd64: 'X86_64',
  i686: 'INTEL',
};

export const condorName = (name: string): string => CONDOR_NAMES[name] ?? name;

/** Makes a file that anyone can see who can enter the data directory. Its name keeps another host's server apart. */
export async function placeWitness(dataDirectory: string): Promise<string> {
  const path = join(dataDirectory, `.served-by-${hostname()}`);
  await writeFile(path, '', { flag: 'a' });
  return path;
}

/** Makes the work directory. One that exists may be the user's own, so only our two folders in it are made private. */
export function* surveyAccount(
  witness: string,
  configured: string = DEFAULT_WORKDIR,
): Conversation<Omit<LoginSurvey, keyof Survey>> {
  const reply = yield `umask 077
workdir=${quotePath(configured)}
mkdir -p "$workdir/runs" "$workdir/inputs" && cd "$workdir" || exit
for folder in runs inputs; do
  [ -O $folder ] || { echo "$PWD/$folder belongs to another account" >&2; exit 1; }
done
chmod 700 runs inputs && id -un && pwd && uname -s && uname -m || exit
if [ -e ${quote(witness)} ]; then echo yes; else echo no; fi
df -Pk .`;
  const output = outputOf(reply, `cannot use the work directory ${configured}`);
  const [user = '', workdir = '', system = '', machine = '', witnessed] = output.split('\n');
  const freeKibibytes = / (-?\d+) +(\d+%|-) /.exec(output)?.[1];
  if (!workdir.startsWith('/') || !freeKibibytes) throw new Error(`cannot read the account's reply: ${output}`);
  return {
    user,
    workdir,
    freeDiskBytes: Math.max(0, Number(freeKibibytes) * 1024),
    attributes: { OpSys: condorName(system), Arch: condorName(machine) },
    readsServerData: witnessed !== 'no',
  };
}

const HAS_APPTAINER = 'command -v apptainer';

/** Lmod hides a module until its compiler is loaded, and only its spider finds it before that. */
const FIND_MODULE = `${MODULE_INIT}; module load "$0" || { [ -n "$LMOD_CMD" ] && module spider "$0"; }`;

const TESTS: Record<Need['kind'], (name: string) => string> = {
  path: (name) => `[ -e ${quotePath(name)} ]`,
  directory: (name) => `cd ${quotePath(name)}`,
  program: (name) => `command -v -- ${quote(name)}`,
  // In the shell that the job will use.
  module: (name) => `"$(command -v bash || echo sh)" -c ${quote(FIND_MODULE)} ${quote(name)}`,
  image: (name) => (/^\w[\w-]*:\/\//.test(name) ? HAS_APPTAINER : `${HAS_APPTAINER} && [ -r ${quotePath(name)} ]`),
};

export function* probe(needs: Need[]): Conversation<boolean[]> {
  if (!needs.length) return [];
  const tests = needs.map(
    ({ kind, name }) => `if (${TESTS[kind](name)}) >/dev/null 2>&1; then echo 1; else echo 0; fi`,
  );
  const answers = outputOf(yield tests.join('\n'), 'cannot look for what jobs need').split('\n');
  return needs.map((_, at) => answers[at] === '1');
}
