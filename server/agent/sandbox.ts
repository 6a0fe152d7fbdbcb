// A view of the machine for one job, made by bubblewrap: the system to read, and only the job's own files to write.
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import type { OwnerPolicy } from '../model/owner-policy';
import { quote } from '../translators/shell';
import { expandHome } from './machine';
import { keyringFilter } from './seccomp';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys'];

export interface Openings {
  readable?: string[];
  writable?: string[];
  devices?: string[];
}

const each = (option: string, paths: string[] = []): string[] => paths.flatMap((path) => [option, path, path]);

export class Sandbox {
  /** Shell text to run once, as the jobs' account, before any sandbox is made. */
  readonly preparation: string;
  private readonly common: string[];

  /** The jobs' `root` and the folders in `secrets` stay hidden even when they lie inside one that is shown. */
  constructor({ network, expose }: OwnerPolicy, root: string, secrets: string[]) {
    const filter = `${root}/seccomp`;
    const escapes = Array.from(keyringFilter(), (byte) => `\\${byte.toString(8)}`).join('');
    this.preparation = `printf '${escapes}' >${quote(filter)}`;
    const system = SYSTEM.filter(existsSync);
    const links = system.filter((path) => lstatSync(path).isSymbolicLink());
    const resolver = network && existsSync('/etc/resolv.conf') ? [realpathSync('/etc/resolv.conf')] : [];
    const shown = [...system.filter((path) => !links.includes(path)), ...resolver, ...expose.map(expandHome)];
    const hidden = [root, ...secrets].filter(existsSync).flatMap((secret) => aliasesOf(realpathSync(secret), shown));
    // A folder is mounted before those inside it, so that an exposed folder in the owner's home shows through.
    const mounts = [...shown.map((path) => ['--ro-bind', path, path]), ...hidden.map((path) => ['--tmpfs', path])];
    this.common = [
      ...['sh', '-c', 'exec "$@" 7<"$0"', filter],
      // When bwrap ends, all in the sandbox is killed. So it must sit out the signals that are meant for the job.
      ...['env', '--ignore-signal=HUP,INT,TERM,USR1,USR2', 'bwrap', '--die-with-parent'],
      ...['--unshare-all', ...(network ? ['--share-net'] : []), '--new-session', '--seccomp', '7'],
      ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--setenv', 'HOME', '/tmp'],
      ...(existsSync('/proc/keys') ? ['--ro-bind', '/dev/null', '/proc/keys'] : []),
      ...links.flatMap((path) => ['--symlink', readlinkSync(path), path]),
      ...mounts.sort(([, a = ''], [, b = '']) => a.length - b.length).flat(),
    ];
  }

  /** To be followed by a program. */
  words({ readable, writable, devices }: Openings = {}): string[] {
    return [
      ...this.common,
      ...each('--ro-bind-try', readable),
      ...each('--bind', writable),
      ...each('--dev-bind-try', devices),
      'env',
      '--default-signal',
    ];
  }
}

/** Where a folder would appear among those that are shown. */
function aliasesOf(secret: string, shown: string[]): string[] {
  return shown.filter(existsSync).flatMap((path) => {
    const real = realpathSync(path).replace(/\/$/, '');
    return `${secret}/`.startsWith(`${real}/`) && secret !== '/'
      ? [path.replace(/\/$/, '') + secret.slice(real.length)]
      : [];
  });
}
