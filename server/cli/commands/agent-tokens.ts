import { joinLine } from '../../model/agent';
import type { Sharing } from '../../model/resource';
import { api, serverAddress } from '../client';
import { type JsonOption, localTime, print, table } from '../output';
import { userByEmail } from './user';

interface Options extends JsonOption {
  name?: string;
  owner?: string;
  share?: Sharing;
  user?: string[];
  expires?: string;
}

const userIdOf = async (email: string): Promise<string> => (await userByEmail(email)).id;

export async function create(options: Options): Promise<void> {
  const { name, owner, share: sharing, user = [], expires } = options;
  const [ownerId, grants] = [owner && (await userIdOf(owner)), await Promise.all(user.map(userIdOf))];
  const made = await api.agents.createToken.mutate({ name, ownerId, sharing, grants, expires });
  print(options, { ...made, line: joinLine(serverAddress().url, made.token) }, ({ line }) => line);
}

export async function list(options: JsonOption): Promise<void> {
  print(options, await api.agents.tokens.query(), (tokens) =>
    table([
      ['ID', 'OWNER', 'NAME', 'SHARED WITH', 'EXPIRES'],
      ...tokens.map(({ id, owner, name, sharing, grants, expiresAt }) => [
        id,
        owner.name,
        name,
        grants.length ? `${sharing}, and ${grants.length} more` : sharing,
        localTime(expiresAt),
      ]),
    ]),
  );
}

export async function revoke(id: number, options: JsonOption): Promise<void> {
  await api.agents.revokeToken.mutate({ id });
  print(options, { id, revoked: true }, () => `Revoked join token ${id}.`);
}
