// A real SMTP server on loopback.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import PostalMime, { type Email } from 'postal-mime';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';

export interface Mailbox extends AsyncDisposable {
  /** For a server that is to use it. */
  env: Record<string, string>;
  mails: (Email & { recipients: string[] })[];
  /** Answers each mail. By throwing it refuses the mail for now. */
  gate(): Promise<void>;
}

export async function startMailbox(options: SMTPServerOptions = {}): Promise<Mailbox> {
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ username, password }, _, done) =>
      password === 'p@ss word' ? done(null, { user: username }) : done(new Error('Wrong password')),
    async onData(stream, { envelope }, done) {
      try {
        const mail = await PostalMime.parse(await buffer(stream));
        await mailbox.gate();
        mailbox.mails.push({ ...mail, recipients: envelope.rcptTo.map(({ address }) => address) });
        done();
      } catch (error) {
        done(Object.assign(error as Error, { responseCode: 451 }));
      }
    },
    ...options,
  });
  // A sender that is killed leaves a broken connection.
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const mailbox: Mailbox = {
    env: {
      GRIDBROKER_SMTP_URL: `smtp://127.0.0.1:${(server.server.address() as AddressInfo).port}`,
      GRIDBROKER_SMTP_USER: 'grid',
      GRIDBROKER_SMTP_PASSWORD: 'p@ss word',
      GRIDBROKER_MAIL_FROM: 'The grid <grid@example.org>',
    },
    mails: [],
    gate: async () => {},
    [Symbol.asyncDispose]: () => new Promise((closed) => server.close(closed)),
  };
  return mailbox;
}
