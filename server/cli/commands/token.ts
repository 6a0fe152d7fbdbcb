import type { TokenScope } from '../../model/rights';
import { api } from '../client';
import { type JsonOption, localTime, print, table } from '../output';

export async function list(options: JsonOption): Promise<void> {
  print(options, await api.tokens.list.query(), (tokens) =>
    table([
      ['ID', 'NAME', 'SCOPE', 'STARTS WITH', 'MADE', 'EXPIRES'],
      ...tokens.map((token) => [
        token.id,
        token.name,
        token.scope,
        token.start,
        localTime(token.createdAt),
        localTime(token.expiresAt),
      ]),
    ]),
  );
}

export async function create(name: string, options: JsonOption & { days?: number; scope: TokenScope }): Promise<void> {
  print(
    options,
    await api.tokens.create.mutate({ name, scope: options.scope, days: options.days }),
    ({ token }) => token,
  );
}

export async function revoke(id: number, options: JsonOption): Promise<void> {
  await api.tokens.revoke.mutate({ id });
  print(options, { id, revoked: true }, () => `Revoked token ${id}.`);
}
