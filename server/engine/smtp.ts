import { createTransport, type Transporter } from 'nodemailer';
import type { MailSettings } from '../model/mail';

const CONNECT_MILLISECONDS = 10_000;
const SILENCE_MILLISECONDS = 30_000;

export function openSmtp({ host, port, tls, auth }: MailSettings): Transporter {
  return createTransport({
    ...{ host, port, auth, secure: tls === 'implicit', requireTLS: tls === 'required', ignoreTLS: tls === 'none' },
    connectionTimeout: CONNECT_MILLISECONDS,
    greetingTimeout: SILENCE_MILLISECONDS,
    socketTimeout: SILENCE_MILLISECONDS,
  });
}
