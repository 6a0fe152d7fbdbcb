// The mail server that notices go through, as the server's environment names it, and the mails' words.
import { invalid } from './errors';
import type { NoticeText } from './notices';

export interface MailSettings {
  host: string;
  port: number;
  /** `implicit` from the first byte; the next two by STARTTLS. */
  tls: 'implicit' | 'required' | 'ifOffered' | 'none';
  auth?: { user: string; pass: string };
  from: string;
}

/** Undefined when no mail server is named. No message repeats the address, since it may hold a password. */
export function mailSettings(env: Record<string, string | undefined>): MailSettings | undefined {
  const [address, from, user, pass] = ['SMTP_URL', 'MAIL_FROM', 'SMTP_USER', 'SMTP_PASSWORD'].map(
    (key) => env[`GRIDBROKER_${key}`]?.trim() || undefined,
  );
  if (!(address ?? from ?? user ?? pass)) return undefined;
  if (!address || !/^smtps?:\/\/[^\s/?#@]+\/?$/i.test(address) || !URL.canParse(address)) {
    throw invalid(
      'GRIDBROKER_SMTP_URL',
      'must be like smtp://mail.example.org:587 or smtps://mail.example.org. ' +
        'An account goes in GRIDBROKER_SMTP_USER and GRIDBROKER_SMTP_PASSWORD.',
    );
  }
  if (!from || !/^([^\p{Cc}<>]*<[^\s<>@]+@[^\s<>@]+>|[^\s<>@]+@[^\s<>@]+)$/u.test(from)) {
    throw invalid('GRIDBROKER_MAIL_FROM', 'must be an email address, such as grid@example.org');
  }
  if (!user !== !pass) throw invalid(`GRIDBROKER_SMTP_${user ? 'PASSWORD' : 'USER'}`, 'is not set');
  const { protocol, hostname, port } = new URL(address);
  const host = hostname.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  const auth = user && pass ? { user, pass } : undefined;
  if (protocol === 'smtps:') return { host, port: Number(port || 465), tls: 'implicit', auth, from };
  const isLoopback = ['localhost', '127.0.0.1', '::1'].includes(host);
  const tls = isLoopback ? 'none' : auth ? 'required' : 'ifOffered';
  return { host, port: Number(port || (auth ? 587 : 25)), tls, auth, from };
}

const MOST_LISTED = 50;
const GRAVEST_FIRST = ['alarm', 'login', 'failed', 'cancelled', 'succeeded'];

/** One plain mail for all of a user's notices. Without the dashboard's `origin` it has no links. */
export function mailOf(notices: NoticeText[], origin?: string): { subject: string; text: string } {
  const sorted = notices.toSorted((a, b) => GRAVEST_FIRST.indexOf(a.kind) - GRAVEST_FIRST.indexOf(b.kind));
  const paragraphs = sorted
    .slice(0, MOST_LISTED)
    .map(({ title, detail, path }) => [title, detail, origin && origin + path].filter(Boolean).join('\n'));
  if (sorted.length > MOST_LISTED) paragraphs.push(`The dashboard has ${sorted.length - MOST_LISTED} more.`);
  const more = sorted.length > 1 ? `, and ${sorted.length - 1} more` : '';
  const choose = `Choose what is mailed to you ${origin ? `at ${origin}/settings` : 'on your settings page'}`;
  return {
    subject: `[gridbroker] ${sorted[0]?.title}${more}`,
    text: `${paragraphs.join('\n\n')}\n\n-- \n${choose}\n`,
  };
}
