import { chown, mkdir } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import pLimit from 'p-limit';
import { messageOf } from '../../model/errors';
import { LoginError } from '../site';
import { lastWords, runProgram } from './program';
import { inherited, type Route, type ShellCommand } from './route';

/** Runs the jobs of a root server whose login names no account. Its home lies outside the private data directory. */
const UNPRIVILEGED = { name: 'nobody', home: '/var/lib/gridbroker-jobs' };

/** What it takes to find the programs, schedulers and modules of this machine. */
const PASSED_ON =
  /^(PATH|LANG|TZ|SLURM_CONF|SGE_(ROOT|CELL|QMASTER_PORT|EXECD_PORT)|CONDOR_CONFIG|PBS_(CONF_FILE|DEFAULT|SERVER)|MODULEPATH|MODULESHOME)$/;

interface Account {
  name: string;
  uid: number;
  gid: number;
  home: string;
}

/** An account on the server's machine. */
export class LocalRoute implements Route {
  private refusal?: LoginError;
  private readonly inTurn = pLimit(1);

  constructor(private readonly runAs?: string) {}

  async command(): Promise<ShellCommand> {
    const isRoot = process.getuid?.() === 0;
    if (!this.runAs) return isRoot ? dropTo(await unprivilegedAccount()) : shellOf(ownAccount(), []);
    const account = await accountNamed(this.runAs);
    if (account.uid === 0) throw new LoginError('refused', 'jobs never run as root: name another account in runAs');
    if (account.uid === process.getuid?.()) return shellOf(account, []);
    return isRoot ? dropTo(account) : this.throughSudo(account);
  }

  reset(): void {
    this.refusal = undefined;
  }

  async signIn(): Promise<void> {
    this.reset();
    await this.command();
  }

  async close(): Promise<void> {}

  /** Asks sudo one at a time and never after a refusal, since it reports each one to the administrator. */
  private async throughSudo(account: Account): Promise<ShellCommand> {
    const command = shellOf(account, ['sudo', '-n', '-H', '-u', account.name, '--']);
    await this.inTurn(async () => {
      if (this.refusal) throw this.refusal;
      const { status, stderr } = await runProgram(command.argv);
      if (status === 0) return;
      this.refusal = new LoginError('refused', `sudo may not run /bin/sh as ${account.name}: ${lastWords(stderr)}`);
      throw this.refusal;
    });

    return command;
  }
}

function shellOf({ name, home }: Pick<Account, 'name' | 'home'>, prefix: [] | ShellCommand['argv']): ShellCommand {
  const env = { ...inherited(PASSED_ON), HOME: home, USER: name, LOGNAME: name, SHELL: '/bin/sh' };
  return { argv: [...prefix, '/bin/sh'], env, cwd: '/' };
}

function dropTo(account: Account): ShellCommand {
  return shellOf(account, ['setpriv', `--reuid=${account.uid}`, `--regid=${account.gid}`, '--init-groups', '--']);
}

function ownAccount(): Pick<Account, 'name' | 'home'> {
  return { name: userInfo().username, home: homedir() };
}

export async function accountNamed(wanted: string): Promise<Account> {
  const { stdout } = await runProgram(['getent', 'passwd', wanted]);
  const [name, , uid, gid, , home] = stdout.split(':');
  if (!name || !home) throw new Error(`this machine has no account named ${wanted}`);
  return { name, uid: Number(uid), gid: Number(gid), home };
}

async function unprivilegedAccount(): Promise<Account> {
  const account = { ...(await accountNamed(UNPRIVILEGED.name)), home: UNPRIVILEGED.home };
  try {
    await mkdir(account.home, { recursive: true, mode: 0o700 });
    await chown(account.home, account.uid, account.gid);
  } catch (error) {
    throw new Error(`cannot make a home for ${account.name} (${messageOf(error)}): name an account in runAs`);
  }
  return account;
}
