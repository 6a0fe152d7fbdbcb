// Modules, images, MPI and interpreters: what stands between a shell and the user's program.
import { type JobSpec, rankCount } from '../../model/job';
import type { SiteSettings } from '../../model/settings';
import { isShellOwn } from '../../model/variables';
import { quote, quoteAll, quotePath, script } from '../shell';
import type { Dialect } from './dialect';

/** Defines `module` as a login shell would have it. Some profiles reset PATH, so the present one stays in front. */
export const MODULE_INIT: string =
  'command -v module >/dev/null || { gb_path=$PATH; . /etc/profile >/dev/null 2>&1 || :; PATH=$gb_path:$PATH; }';

export function loadModules({ modules, setup, script: text }: JobSpec): string {
  const callsModule = /(^|[\s;&|(])(module|ml)[ \t]/.test(`${setup ?? ''}\n${text ?? ''}`);
  return script((modules.length > 0 || callsModule) && MODULE_INIT, ...modules.map((name) => `module load ${name}`));
}

/** The program and the single argument of a `#!` line, as the kernel reads them. */
export function interpreterOf(text: string): string[] {
  const [program, ...rest] = (/^#!(.*)/.exec(text)?.[1] ?? '').trim().split(/[ \t]+/);
  return program ? [program, rest.join(' ')].filter(Boolean) : [];
}

export const startsRanks = (spec: JobSpec): boolean => spec.mpi && rankCount(spec) > 1;

/** `scriptFile` and `folders` are shell words: where the job's script is, and what it must see from inside an image. */
export function commandLine(
  spec: JobSpec,
  settings: SiteSettings,
  dialect: Dialect,
  scriptFile: string,
  folders: string[],
): string {
  const launcher = (settings.mpiLauncher ?? dialect.mpiLauncher).replaceAll('{ranks}', `${rankCount(spec)}`);
  const binds = folders.map((folder) => `--bind ${folder}`);
  const direct = Object.entries(spec.env).flatMap(([name, value]) => (isShellOwn(name) ? `${name}=${value}` : []));
  return [
    ...(direct.length ? [`env ${quoteAll(direct)}`] : []),
    ...(startsRanks(spec) ? [launcher] : []),
    ...(spec.image ? ['apptainer exec --no-eval', ...binds, quotePath(spec.image)] : []),
    spec.command ? quoteAll(spec.command) : `${interpreter(spec)} ${scriptFile}`,
  ].join(' ');
}

/** A script without a `#!` line gets bash where there is one. */
function interpreter({ script: text = '', image }: JobSpec): string {
  const named = interpreterOf(text);
  if (named.length) return quoteAll(named);
  return image ? `sh -c ${quote('command -v bash >/dev/null && exec bash "$0"; exec sh "$0"')}` : `"\${BASH:-sh}"`;
}
