// A real OpenID Connect provider on loopback, and a server that signs in through it.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import { startServer } from './server';

export interface Person {
  sub: string;
  email: string;
  email_verified?: boolean;
  name?: string;
}

export async function startWithProvider(env: Record<string, string> = {}) {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const issuer = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const client = { client_id: 'grid', client_secret: 'a secret: with + and %' };
  const server = await startServer({
    env: {
      GRIDBROKER_OIDC_ISSUER: issuer,
      GRIDBROKER_OIDC_CLIENT_ID: client.client_id,
      GRIDBROKER_OIDC_CLIENT_SECRET: client.client_secret,
      GRIDBROKER_OIDC_NAME: 'Campus',
      ...env,
    },
  });
  // Under another name than the provider, so that a browser takes them for two sites.
  const url = `http://localhost:${server.port}`;
  /** Whoever is at the keyboard. Without anyone, the sign-in is declined. */
  const desk: { person?: Person } = {};
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [`${url}/api/oidc/callback`] }],
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    claims: { email: ['email', 'email_verified'], profile: ['name'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => desk.person }),
  });
  const answer = provider.callback();
  listener.on('request', async (request, response) => {
    if (!request.url?.startsWith('/interaction/')) return answer(request, response);
    if (!desk.person) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const login = { accountId: desk.person.sub };
    const grant = new provider.Grant({ ...login, clientId: client.client_id });
    grant.addOIDCScope('openid email profile');
    await provider.interactionFinished(request, response, { login, consent: { grantId: await grant.save() } });
  });
  return { server, url, desk, stopProvider: () => listener.close().closeAllConnections() };
}
