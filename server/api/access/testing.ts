// One of everything that a user can own, and each kind of caller who might reach for it.
import { Readable } from 'node:stream';
import { studyPlan } from '../../simulator/study';
import { joinAgent } from '../../store/agents';
import { setJob, someAttempt, someEvent } from '../../store/fixtures';
import { addSimulation } from '../../store/simulations';
import { hashOf } from '../auth/secrets';
import { type Client, type TestApi, testApi } from '../testing';

/** It is in all that only the owner and admins may see. */
export const SECRET = 'only-for-ada';

/**
 * `agent` is the owner's machine, and `joinToken` would make another. `removed` is a disabled admin. `submitToken` and
 * `readToken` are an admin's. Those who may do most come last, since they may remove what is asked for.
 */
export const CALLERS = [
  ...['stranger', 'agent', 'joinToken', 'removed'],
  ...['other', 'submitToken', 'readToken', 'owner', 'admin'],
] as const;
export type Caller = (typeof CALLERS)[number];

export const ALLOWED: Record<
  'anyone' | 'users' | 'ownerAndAdmins' | 'owner' | 'admins' | 'agent' | 'nobody',
  readonly Caller[]
> = {
  anyone: CALLERS,
  users: ['other', 'submitToken', 'readToken', 'owner', 'admin'],
  ownerAndAdmins: ['readToken', 'owner', 'admin'],
  owner: ['owner'],
  admins: ['readToken', 'admin'],
  agent: ['agent'],
  nobody: [],
};
export type Rule = keyof typeof ALLOWED;

/** Of those whom the rule admits, the ones whose token may change anything in this way. */
export function allowedToChange(rule: Rule, isSubmitting: boolean): readonly Caller[] {
  const barred = rule === 'anyone' ? [] : isSubmitting ? ['readToken'] : ['readToken', 'submitToken'];
  return ALLOWED[rule].filter((caller) => !barred.includes(caller));
}

export const mayLearnSecret = (caller: Caller): boolean => ALLOWED.ownerAndAdmins.includes(caller);

export const trace = { name: 'a.swf', hash: 'a'.repeat(64) as string };
export const config = { name: 'orion', kind: 'slurm', ssh: { host: 'orion.invalid' } };

export interface Scene extends TestApi {
  clients: Record<Caller, Client>;
  ownerId: string;
  /** Every token that has been issued, which no reply may repeat. */
  credentials: string[];
}

export async function scene(): Promise<Scene> {
  const server = await testApi();
  const { db, admin, files } = server;
  const [owner, other] = [await server.addUser('ada'), await server.addUser('bob')];
  const removed = await server.addUser('eve', 'admin');
  await admin.api.users.update.mutate({ id: removed.id, disabled: true });

  await admin.api.resources.add.mutate({ file: { ...config, setup: SECRET } });
  await owner.api.logins.add.mutate({ resource: 'orion', config: { user: SECRET } });
  const { token } = await owner.api.agents.createToken.mutate({});
  await joinAgent(db, hashOf(token), { name: 'desk', credentialHash: hashOf('gba_desk'), transient: false });
  await owner.api.jobs.submit.mutate({ job: { command: [SECRET], env: { KEY: SECRET } } });
  await owner.api.templates.save.mutate({ file: { name: 'private', description: SECRET, job: { script: SECRET } } });
  await owner.api.templates.save.mutate({ file: { name: 'shared', job: { script: 'true' } }, shared: true });
  const content = await files.save(Readable.from(SECRET));
  await someAttempt(db, '1', {
    outcome: { cause: 'exit', message: SECRET },
    files: [
      { role: 'log', path: 'stdout', ...content },
      { role: 'log', path: 'stderr', ...content },
      { role: 'output', path: SECRET, ...content },
    ],
  });
  await setJob(db, '1', { state: 'failed', reason: SECRET });
  await someEvent(db, '1', 'failed', SECRET);
  await addSimulation(db, owner.id, { trace: { ...trace, name: SECRET }, plan: studyPlan.parse({}) });

  const tokens = {
    agent: 'gba_desk',
    joinToken: (await owner.api.agents.createToken.mutate({})).token,
    submitToken: (await admin.api.tokens.create.mutate({ name: 'host', scope: 'submit' })).token,
    readToken: (await admin.api.tokens.create.mutate({ name: 'monitor', scope: 'read' })).token,
  };
  const clients = {
    ...{ stranger: server.client(), removed, other, owner, admin },
    ...{ agent: server.client(tokens.agent), joinToken: server.client(tokens.joinToken) },
    ...{ submitToken: server.client(tokens.submitToken), readToken: server.client(tokens.readToken) },
  };
  const credentials = [server.adminToken, ...Object.values(tokens)].flatMap((token) => [token, hashOf(token)]);
  return { ...server, clients, ownerId: owner.id, credentials };
}
