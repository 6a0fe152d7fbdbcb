// The `resource` commands that act on a login.
import { invalid } from '../../model/errors';
import type { Sharing } from '../../model/resource';
import type { LoginState } from '../../model/states';
import type { LoginView } from '../../model/views';
import { api } from '../client';
import { type JsonOption, print, table, tell } from '../output';
import { Prompter } from '../prompt';
import { userByEmail } from './user';

interface Options extends JsonOption {
  login?: number;
}

/** The login with this id if the caller may manage it, or without an id their own. */
export async function findLogin(name: string, id?: number): Promise<LoginView | undefined> {
  const [me, { logins }] = await Promise.all([api.accounts.me.query(), api.resources.get.query({ name })]);
  const managed = logins.filter((login) => login.config && (!id || login.id === id));
  const own = managed.filter(({ owner }) => owner.id === me?.id);
  const candidates = id ? managed : own;
  if (candidates.length > 1) {
    throw invalid(
      '',
      `You have several logins at ${name}: choose ${own.map(({ id }) => id).join(' or ')} with --login.`,
    );
  }
  return candidates[0];
}

async function loginAt(name: string, id?: number): Promise<LoginView> {
  const login = await findLogin(name, id);
  if (login) return login;
  if (id) throw invalid('', `${name} has no login ${id} that you may manage.`);
  throw invalid('', `You have no login at ${name}: add one with "resource connect", or name one with --login.`);
}

const NEXT_COMMAND: Partial<Record<LoginState, string>> = { hostKey: 'trust', needsLogin: 'login', refused: 'login' };

export function advise({ state, resource }: LoginView): void {
  if (NEXT_COMMAND[state]) tell(`Next: gridbroker resource ${NEXT_COMMAND[state]} ${resource}`);
}

export function publicKeyAdvice({ resource }: LoginView): string {
  return `Add this key to ~/.ssh/authorized_keys at ${resource}, then run "gridbroker resource login ${resource}".`;
}

interface ConnectOptions extends JsonOption {
  user: string;
  workdir?: string;
  account?: string;
  metered?: boolean;
}

export async function connect(name: string, options: ConnectOptions): Promise<void> {
  const { user, workdir, account, metered } = options;
  await printKey(await api.logins.add.mutate({ resource: name, config: { user, workdir, account, metered } }), options);
}

export async function key(name: string, options: Options): Promise<void> {
  await printKey(await loginAt(name, options.login), options);
}

async function printKey(login: LoginView, options: JsonOption): Promise<void> {
  const publicKey = (await api.logins.publicKey.query({ id: login.id })).trim();
  tell(publicKeyAdvice(login));
  print(options, { ...login, publicKey }, () => publicKey);
}

export async function signIn(name: string, options: Options): Promise<void> {
  const { id } = await loginAt(name, options.login);
  using prompter = new Prompter();
  let step = await api.logins.signIn.mutate({ id });
  while (step.state === 'prompt') {
    step = await api.logins.signIn.mutate({ id, answer: await prompter.secret(step.prompt.trim()) });
  }
  if (step.state === 'failed') throw new Error(step.message);
  print(options, step, () => `Signed in to ${name}.`);
}

export async function test(name: string, options: Options): Promise<void> {
  const { id } = await loginAt(name, options.login);
  const steps = await api.logins.test.mutate({ id });
  print(options, steps, () =>
    table(
      steps.map((step) => [step.ok ? 'ok' : 'FAILED', step.name, `${Math.round(step.milliseconds)} ms`, step.detail]),
    ),
  );
  if (steps.some(({ ok }) => !ok)) process.exitCode = 1;
}

export async function share(name: string, options: Options & { with: Sharing; user?: string[] }): Promise<void> {
  const { id } = await loginAt(name, options.login);
  const users = await Promise.all((options.user ?? []).map(userByEmail));
  await api.logins.share.mutate({ id, sharing: options.with, grants: users.map((user) => user.id) });
  print(options, await loginAt(name, id), ({ accountUsers }) => {
    return `These may run under that account, and so read each other's files: ${accountUsers.map((user) => user.name).join(', ')}`;
  });
}

export async function disconnect(name: string, options: Options): Promise<void> {
  const { id } = await loginAt(name, options.login);
  await api.logins.remove.mutate({ id });
  print(options, { id, removed: true }, () => `Removed login ${id} at ${name}.`);
}
