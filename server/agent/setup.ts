// From the command line's options to a running agent.
import { createHash, randomBytes } from 'node:crypto';
import { chownSync, existsSync, lstatSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism, homedir, totalmem, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { type Joined, LEASE_SECONDS } from '../model/agent';
import { readDocument } from '../model/document';
import { invalid, messageOf } from '../model/errors';
import type { Preset } from '../model/kinds';
import { type OwnerPolicy, ownerPolicy } from '../model/owner-policy';
import { accountNamed, LocalRoute } from '../sites/shell/local';
import { Agent, type Terms } from './agent';
import { Batches } from './batches';
import type { Home, Identity } from './home';
import { Lease } from './lease';
import { Link, Unwelcome } from './link';
import { findGpus, hostName } from './machine';
import { Policy, trustedBy } from './policy';
import { Sandbox } from './sandbox';
import { Slots } from './slots';
import { Workplace } from './workplace';

export interface Settings extends Pick<Terms, 'goneBy' | 'exitIdleSeconds'> {
  policyFile?: string;
  preset?: Preset;
  cpus?: number;
  memoryBytes?: number;
  leaseSeconds?: number;
  workdir?: string;
}

export interface Invitation {
  url?: string;
  token?: string;
  name?: string;
  transient: boolean;
}

export type Member = Required<Identity>;

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/**
 * Joins, unless the machine already has. The line that started it may be run again, so a spent token is no error for a
 * member, and a new one takes effect only if the server has forgotten the machine.
 */
export async function enrol(home: Home, { url, token, name = hostName(), transient }: Invitation): Promise<Member> {
  const known = home.identity();
  if (known?.joined && url && url !== known.url && !token) {
    throw invalid('--server', `this machine has joined ${known.url}; give a join token, or another --dir`);
  }
  if (known?.joined && !token) return { ...known, joined: known.joined };
  const server = url ?? known?.url;
  if (!server || !token) {
    throw invalid(
      '',
      'This machine has not joined yet. Run the line that "gridbroker agent token" or the registry page gives.',
    );
  }
  const isSameServer = known?.url === server;
  const identity = isSameServer
    ? known
    : { url: server, credential: `gba_${randomBytes(32).toString('base64url')}`, transient };
  if (!known?.joined) await home.saveIdentity(identity);
  try {
    const joining = { name, credentialHash: sha256(identity.credential), transient: identity.transient };
    const member = { ...identity, joined: await new Link(server, token).join(joining) };
    await home.saveIdentity(member);
    return member;
  } catch (error) {
    if (error instanceof Unwelcome) throw invalid('', error.message);
    if (isSameServer && known.joined) return { ...known, joined: known.joined };
    throw new Error(`Cannot join the server at ${server}: ${messageOf(error)}`);
  }
}

/** A file that is named must be there. The one in the agent's directory need not. */
export function readPolicy(home: Home, { policyFile, preset }: Settings): OwnerPolicy {
  const file = policyFile ?? home.policyFile;
  if (policyFile && !existsSync(file)) throw invalid('', 'no such file', { file });
  const { value } = readDocument(ownerPolicy, existsSync(file) ? readFileSync(file, 'utf8') : '{}', file);
  return { ...value, preset: preset ?? value.preset };
}

/** Follows changes to the file. A faulty one leaves the last good policy in force. */
function followPolicy(
  home: Home,
  settings: Settings,
  make: (file: OwnerPolicy) => Policy,
  say: (text: string) => void,
): () => Policy {
  const versionOf = (): string => {
    const { ino, mtimeMs, size } = statSync(settings.policyFile ?? home.policyFile, { throwIfNoEntry: false }) ?? {};
    return `${ino} ${mtimeMs} ${size}`;
  };
  let version = versionOf();
  let policy = make(readPolicy(home, settings));
  return () => {
    const before = version;
    version = versionOf();
    try {
      if (version !== before) policy = make(readPolicy(home, settings));
    } catch (error) {
      say(`The policy stays as it was. ${messageOf(error)}`);
    }
    return policy;
  };
}

/** Jobs under another account cannot enter the agent's own directory. */
async function makeWorkRoot(home: Home, account: string | undefined, workdir: string | undefined): Promise<string> {
  const folder = `gridbroker-agent-${sha256(home.path).slice(0, 8)}`;
  const root = workdir || account ? join(workdir ?? '/var/lib', folder) : join(home.path, 'work');
  mkdirSync(dirname(root), { recursive: true });
  if (mkdirSync(root, { recursive: true, mode: 0o700 }) && account) {
    const { uid, gid } = await accountNamed(account);
    chownSync(root, uid, gid);
  }
  if (lstatSync(root).isSymbolicLink()) throw new Error(`${root} is a link: choose another --workdir.`);
  return root;
}

async function openWorkplace(home: Home, file: OwnerPolicy, joined: Joined, workdir: string | undefined) {
  const isRoot = process.getuid?.() === 0;
  if (file.account && !isRoot)
    throw invalid('account', 'needs an agent that runs as root; without root, use the sandbox');
  const servesOthers = trustedBy(file, joined).length > 0;
  const hasSandbox = file.sandbox ?? servesOthers;
  // Under an account alone, a job could leave a process or a file behind for the next user's.
  if (servesOthers && !hasSandbox) {
    throw invalid('sandbox', "other users' jobs need the sandbox; to take none, write trusted: []");
  }
  const account = isRoot ? (file.account ?? 'nobody') : undefined;
  const route = new LocalRoute(account);
  const shell = await route.command();
  const root = await makeWorkRoot(home, account, await home.chooseWorkdir(workdir));
  const ownerHome = process.env.SUDO_USER && isRoot ? (await accountNamed(process.env.SUDO_USER)).home : homedir();
  const sandbox = hasSandbox ? new Sandbox(file, root, [ownerHome, home.path]) : undefined;
  const workplace = new Workplace(route, shell, root, sandbox);
  await workplace.prepare();
  return { workplace, account: account ?? userInfo().username, isIsolated: hasSandbox };
}

/** Throws what would keep the agent from starting. */
export async function checkMachine(home: Home, { joined }: Member, settings: Settings): Promise<void> {
  await openWorkplace(home, readPolicy(home, settings), joined, settings.workdir);
}

export async function openAgent(
  home: Home,
  member: Member,
  settings: Settings,
  say: (text: string) => void,
): Promise<Agent> {
  const { url, credential, joined, transient } = member;
  const file = readPolicy(home, settings);
  const { workplace, account, isIsolated } = await openWorkplace(home, file, joined, settings.workdir);
  const link = new Link(url, credential);
  const slots = new Slots({
    cpus: settings.cpus ?? file.cpus ?? availableParallelism(),
    memoryBytes: settings.memoryBytes ?? file.memory ?? totalmem(),
    gpus: file.gpus ?? findGpus(),
  });
  const policy = followPolicy(home, settings, (written) => new Policy(written, joined, isIsolated), say);
  const lease = new Lease(settings.leaseSeconds ?? LEASE_SECONDS.usual, home.leaseFile, workplace.root);
  const batches = new Batches(home, workplace, link, say);
  const { goneBy, exitIdleSeconds } = settings;
  return new Agent(
    { home, link, lease, slots, workplace, batches, say },
    { policy, account, isTransient: transient, goneBy, exitIdleSeconds },
  );
}
