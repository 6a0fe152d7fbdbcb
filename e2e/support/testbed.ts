// What tests need to know of the systems that e2e/testbed starts.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { ResourceFile } from '../../server/model/resource';

export const TESTBED_KINDS = ['slurm', 'sge', 'condor', 'torque'] as const;
export type TestbedKind = (typeof TESTBED_KINDS)[number];

/** Both may submit to every scheduler, and log in with `SSH.identityFile`. */
export const ACCOUNTS = ['griduser', 'griduser2'] as const;
export type Account = (typeof ACCOUNTS)[number];

function exportsOf(script: string, verb = 'env'): string {
  const path = fileURLToPath(new URL(`../testbed/${script}`, import.meta.url));
  return execFileSync(path, [verb], { encoding: 'utf8' }).trim().replaceAll('\n', '; ');
}

/** One line of shell, after which the scheduler's commands work. */
export const SETUP: Record<TestbedKind, string> = {
  slurm: exportsOf('slurm'),
  sge: exportsOf('gridengine'),
  condor: exportsOf('htcondor'),
  torque: exportsOf('slurm', 'env-torque'),
};

const TESTBED = process.env.GRIDBROKER_TESTBED ?? '/opt/gridbroker-testbed';
export const LOGIN_NODE: string = `${TESTBED}/login-node`;

/** The image has `sh` and `cat`, and says "in the image" in /etc/motd. */
export const APPTAINER = { setup: exportsOf('apptainer'), image: `${TESTBED}/apptainer/image` };

/** A Python that has py-tes. */
export const TES_PYTHON: string = `${TESTBED}/workflow-tools/conda/bin/python`;

/** The way in by key alone. The login shell prints a greeting. */
export const SSH = {
  host: '127.0.0.1',
  port: 12223,
  identityFile: `${LOGIN_NODE}/id_ed25519`,
  knownHostsFile: `${LOGIN_NODE}/known_hosts`,
};

/** The way in that takes a key and then a typed answer. */
export const TYPED_LOGIN = { ssh: { ...SSH, port: 12224 }, prompt: /Password:/, answer: '314159' };

/** An environment module, and the variable that it sets. */
export const MODULE = { name: 'testbed-tool/1.0', variable: 'TESTBED_TOOL', value: '1.0' };

export function runAsResource(kind: TestbedKind, account: Account = 'griduser'): ResourceFile {
  return { name: kind, kind, setup: SETUP[kind], runAs: account };
}

export function sshResource(kind: TestbedKind, account: Account = 'griduser'): ResourceFile {
  return { name: `${kind}-ssh`, kind, setup: SETUP[kind], ssh: { ...SSH, user: account } };
}

/** Runs shell text as the account, in its home, and returns what it prints. */
export function runAs(account: Account, script: string, input = ''): string {
  return execFileSync('runuser', ['-u', account, '--', 'sh', '-c', `cd; ${script}`], { encoding: 'utf8', input });
}

/** Adds a key to the account's authorized_keys, and returns a function that takes it out again. */
export function authorise(account: Account, publicKey: string): () => void {
  const edit = (script: string): void => {
    runAs(account, `umask 077; mkdir -p .ssh; cd .ssh; exec 9>lock; flock 9; ${script}`, `${publicKey.trim()}\n`);
  };
  edit('cat >>authorized_keys');
  return () => edit('grep -vFxf - authorized_keys >rest; mv rest authorized_keys');
}

/** Returns a function that gives the lines which sshd has logged since this call. */
export function watchSshLog(): () => string[] {
  const read = (): Buffer => readFileSync(`${LOGIN_NODE}/sshd.log`);
  const start = read().length;
  return () => read().subarray(start).toString().split(/\r?\n/).filter(Boolean);
}
