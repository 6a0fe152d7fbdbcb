import { invalid } from '../../model/errors';
import type { NewLink, Role, UserRow } from '../../model/views';
import { api, serverAddress } from '../client';
import { type JsonOption, localTime, print, table, tell } from '../output';

export async function userByEmail(email: string): Promise<UserRow> {
  const user = (await api.users.list.query()).find((row) => row.email.toLowerCase() === email.trim().toLowerCase());
  if (!user) throw invalid('', `No user has the address ${email}.`);
  return user;
}

export async function list(options: JsonOption): Promise<void> {
  print(options, await api.users.list.query(), describe);
}

export async function invite(email: string, options: JsonOption & { role: Role }): Promise<void> {
  printLink(await api.users.invite.mutate({ email, role: options.role }), options);
}

export async function reset(email: string, options: JsonOption): Promise<void> {
  printLink(await api.users.resetLink.mutate({ id: (await userByEmail(email)).id }), options);
}

export const setRole = (email: string, role: Role, options: JsonOption): Promise<void> =>
  update(email, { role }, options);
export const setSubmits = (email: string, allowed: 'yes' | 'no', options: JsonOption): Promise<void> =>
  update(email, { submits: allowed === 'yes' }, options);
export const disable = (email: string, options: JsonOption): Promise<void> =>
  update(email, { disabled: true }, options);
export const enable = (email: string, options: JsonOption): Promise<void> =>
  update(email, { disabled: false }, options);

async function update(
  email: string,
  change: Partial<Pick<UserRow, 'role' | 'submits' | 'disabled'>>,
  options: JsonOption,
): Promise<void> {
  const user = await userByEmail(email);
  await api.users.update.mutate({ id: user.id, ...change });
  print(options, { ...user, ...change }, (changed) => describe([changed]));
}

function printLink({ path, expiresAt }: NewLink, options: JsonOption): void {
  tell(`This link works once, until ${localTime(expiresAt)}.`);
  print(options, { url: serverAddress().url + path, expiresAt }, ({ url }) => url);
}

function describe(users: UserRow[]): string {
  const rows = users.map(({ email, name, role, submits, disabled }) => [
    email,
    name,
    role,
    submits ? 'yes' : 'no',
    disabled ? 'disabled' : 'active',
  ]);
  return table([['EMAIL', 'NAME', 'ROLE', 'SUBMITS', 'STATE'], ...rows]);
}
