import { expect, test } from 'vitest';
import { mailOf, mailSettings } from './mail';

const read = (url, more = {}) => mailSettings({ GRIDBROKER_SMTP_URL: url, GRIDBROKER_MAIL_FROM: 'a@b.org', ...more });
const account = { GRIDBROKER_SMTP_USER: 'grid', GRIDBROKER_SMTP_PASSWORD: 'secret' };

test('a password leaves the machine only over TLS', () => {
  expect(mailSettings({})).toBeUndefined();
  expect(read('smtp://mail.example.org', account)).toMatchObject({ port: 587, tls: 'required' });
  expect(read(' SMTPS://Mail.example.org/\r', account)).toMatchObject({
    host: 'mail.example.org',
    port: 465,
    tls: 'implicit',
  });
  expect(read('smtp://mail.example.org')).toMatchObject({ port: 25, tls: 'ifOffered' });
  expect(read('smtp://[::1]:2525', account)).toMatchObject({ host: '::1', port: 2525, tls: 'none' });
});

test('a wrong setting is named, and not repeated', () => {
  for (const url of ['mail.example.org', 'smtp://grid:secret@example.org', 'smtp://example.org?secret=1', '']) {
    expect(() => read(url)).toThrow(/^GRIDBROKER_SMTP_URL: must be like (?!.*secret)/);
  }
  expect(() => read('smtp://localhost', { GRIDBROKER_MAIL_FROM: 'grid' })).toThrow('GRIDBROKER_MAIL_FROM');
  expect(() => read('smtp://localhost', { GRIDBROKER_SMTP_USER: 'grid' })).toThrow('SMTP_PASSWORD: is not set');
});

test('a mail of many notices is short, and leads with the gravest', () => {
  const notices = Array.from({ length: 60 }, (_, at) => ({ kind: 'failed', title: `Job ${at}`, path: '/jobs/1' }));
  const { subject, text } = mailOf([...notices, { kind: 'alarm', title: 'Alarm', path: '/x' }], 'https://example.org');
  expect(subject).toBe('[gridbroker] Alarm, and 60 more');
  expect(text).toMatch(/^Alarm\nhttps:\/\/example.org\/x\n.*Job 48\n\S+\n\nThe dashboard has 11 more/s);
});
