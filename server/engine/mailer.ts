// Mails notices. It shares only the store with the engine's loop, so a mail server that hangs delays no job.
import type { Transporter } from 'nodemailer';
import { messageOf } from '../model/errors';
import { type MailSettings, mailOf } from '../model/mail';
import { addressees, claimLetter, type Letter, noteSent, noteUnsent } from '../store/outbox';
import type { Surroundings } from './context';
import { Loop } from './loop';
import { openSmtp } from './smtp';

const ROUND_MILLISECONDS = 1000;
/** What comes sooner after a mail is gathered for the next, unless it is an alarm. */
const APART_MILLISECONDS = 60_000;
const FIRST_RETRY_MILLISECONDS = 2000;
const SLOWEST_RETRY_MILLISECONDS = 15 * 60_000;

export interface MailerOptions extends Pick<Surroundings, 'db' | 'log'> {
  settings: MailSettings;
  epoch: number;
  /** Of the dashboard, for links. */
  origin?: string;
}

export class Mailer {
  readonly loop: Loop = new Loop(async () => {
    await this.round(Date.now).catch((error) => this.options.log.warn(error, 'cannot read or record mail'));
    return Date.now() + ROUND_MILLISECONDS;
  });
  private readonly smtp: Transporter;
  private readonly lastSentAt = new Map<string, number>();

  constructor(private readonly options: MailerOptions) {
    this.smtp = openSmtp(options.settings);
  }

  /** Sends what is due, alarms first. */
  async round(now: () => number): Promise<void> {
    const { db, epoch, log } = this.options;
    const users = [...(await addressees(db, now()))].sort(([, a], [, b]) => Number(b) - Number(a));
    for (const [user, hasAlarm] of users) {
      if (!hasAlarm && now() < (this.lastSentAt.get(user) ?? 0) + APART_MILLISECONDS) continue;
      const letter = await claimLetter(db, epoch, user, now());
      if (!letter) continue;
      const failure = await this.send(letter).then(() => undefined, messageOf);
      if (failure === undefined) {
        this.lastSentAt.set(user, now());
        await noteSent(db, letter);
        log.debug({ user, notices: letter.notices.length }, 'Sent a mail.');
      } else {
        const delay = Math.min(FIRST_RETRY_MILLISECONDS * 2 ** (letter.tries - 1), SLOWEST_RETRY_MILLISECONDS);
        await noteUnsent(db, letter, failure, now() + delay);
        log.warn({ user, tries: letter.tries }, `Cannot send a mail: ${failure}`);
      }
    }
  }

  private send({ address, notices }: Letter): Promise<unknown> {
    const { settings, origin } = this.options;
    const [first] = notices;
    const domain = settings.from.split('@').at(-1)?.replace('>', '');
    return this.smtp.sendMail({
      ...mailOf(notices, origin),
      from: settings.from,
      to: { name: '', address },
      // The same when a crash makes us send it again, so that the reader's mailbox can drop the copy.
      messageId: `<${first?.id}.${notices.length}.${Number(first?.at)}@${domain}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
  }
}
