// The server, the proxy before it and the mail server.
import type { Health } from '../../api/http/health';
import { openSmtp } from '../../engine/smtp';
import { messageOf } from '../../model/errors';
import { mailSettings } from '../../model/mail';
import { parseOrigins } from '../../model/origins';
import { readServerFile } from '../server-file';
import { ok, problem, type Verdict, warning } from './finding';

const PATIENCE_MILLISECONDS = 15_000;

async function healthAt(origin: string): Promise<Health> {
  const response = await fetch(`${origin}/healthz`, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) }).catch(
    (error: Error) => Promise.reject(new Error(`${origin} does not answer: ${messageOf(error.cause ?? error)}`)),
  );
  const health = (await response.json().catch(() => undefined)) as Health | undefined;
  if (!health?.role) throw new Error(`${origin}/healthz answers ${response.status}, but not as gridbroker does.`);
  return health;
}

export async function server(data: string): Promise<Verdict> {
  const url = readServerFile(data)?.url;
  if (!url) return problem('It is not running on this machine.', 'Start it with "gridbroker serve", or its service.');
  const health = await healthAt(url);
  const lost = (['database', 'engine', 'disk'] as const).find((part) => health[part] === 'unreachable');
  if (!lost) return ok(`It answers at ${url}, as the ${health.role}.`);
  return problem(`It runs at ${url}, but cannot reach its ${lost}.`, 'Read its log for the cause. It keeps trying.');
}

export async function proxy(origin: URL): Promise<Verdict> {
  await healthAt(origin.origin);
  if (origin.protocol === 'https:') return ok(`${origin.origin} answers, with a valid certificate.`);
  return warning(`Passwords and tokens reach ${origin.origin} unencrypted.`, 'Use TLS: see docs/operation.md.');
}

export const origins = (): URL[] => parseOrigins(process.env.GRIDBROKER_ORIGIN);

export async function mail(): Promise<Verdict> {
  const settings = mailSettings(process.env);
  if (!settings) return warning('No notice is mailed.', 'Set GRIDBROKER_SMTP_URL and GRIDBROKER_MAIL_FROM.');
  await openSmtp(settings).verify();
  return ok(`${settings.host} answers${settings.auth ? ', and takes the password' : ''}.`);
}
