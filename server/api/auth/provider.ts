// The authorisation code flow of OpenID Connect, with PKCE.
import * as oidc from 'openid-client';
import { z } from 'zod';
import type { ProviderSettings } from '../../model/provider';
import type { Identity } from '../../store/identities';
import * as inputs from '../inputs';

const TIMEOUT_SECONDS = 10;

/** What the browser keeps between leaving and coming back. */
export interface Secrets {
  state: string;
  nonce: string;
  verifier: string;
}

/** The provider is first asked when someone signs in, so passwords work while it is away. */
export class Provider {
  private known: oidc.Configuration | undefined;

  constructor(readonly settings: ProviderSettings) {}

  async begin(callback: string): Promise<{ url: URL; secrets: Secrets }> {
    const secrets = { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
    const url = oidc.buildAuthorizationUrl(await this.configuration(), {
      redirect_uri: callback,
      scope: 'openid email profile',
      state: secrets.state,
      nonce: secrets.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(secrets.verifier),
      code_challenge_method: 'S256',
    });
    return { url, secrets };
  }

  /** `answer` is the callback with the provider's query. */
  async finish(answer: URL, { state, nonce, verifier }: Secrets): Promise<Identity> {
    const configuration = await this.configuration();
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await oidc.authorizationCodeGrant(configuration, answer, checks);
    const claims = tokens.claims();
    if (!claims) throw new Error('The provider gave no ID token.');
    const isWhole = 'email_verified' in claims || !configuration.serverMetadata().userinfo_endpoint;
    const person = isWhole ? claims : await oidc.fetchUserInfo(configuration, tokens.access_token, claims.sub);
    // Checked before it is lowered, which would turn some foreign letters into ours.
    const address = z.email().safeParse(person.email).data;
    return {
      issuer: claims.iss,
      subject: claims.sub,
      name: inputs.name.safeParse(person.name).data,
      email: String(person.email_verified) === 'true' ? inputs.email.safeParse(address).data : undefined,
    };
  }

  maySignUp({ email = '' }: Identity): boolean {
    return this.settings.signUp.some((domain) => domain === '*' || email.endsWith(`@${domain}`));
  }

  private async configuration(): Promise<oidc.Configuration> {
    const { issuer, clientId, clientSecret } = this.settings;
    const authentication: oidc.ClientAuth = (server, ...call) => {
      const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
      const method = !clientSecret ? oidc.None : takesPost ? oidc.ClientSecretPost : oidc.ClientSecretBasic;
      return method(clientSecret)(server, ...call);
    };
    const execute = [
      oidc.enableNonRepudiationChecks,
      ...(issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
    ];
    this.known ??= await oidc.discovery(issuer, clientId, {}, authentication, { execute, timeout: TIMEOUT_SECONDS });
    return this.known;
  }
}
