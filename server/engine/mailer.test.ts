// Notices from their making in a commit to their arrival at a mail server.
import { pino } from 'pino';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { startMailbox } from '../../e2e/support/mail';
import { mailSettings } from '../model/mail';
import type { Viewer } from '../model/views';
import type { Database } from '../store/database';
import { setJob, someJob, someUser } from '../store/fixtures';
import { Journal } from '../store/journal';
import { takeLease } from '../store/lease';
import { markRead, noticePage, setMailedKinds } from '../store/notices';
import { failingMail } from '../store/outbox';
import { type TestDatabase, testDatabase } from '../store/testing';
import { Mailer } from './mailer';
import { addResources } from './testing';

const MINUTE = 60_000;
let store: TestDatabase;
let db: Database;
let ada: Viewer;
let olga: Viewer;
let journal: Journal;
let epoch: number;

async function restart() {
  epoch = await takeLease(db, { url: '', secret: '' });
  journal = new Journal(db, epoch, () => {});
}

beforeEach(async () => {
  store = await testDatabase();
  db = store.db;
  ada = await someUser(db, 'ada');
  olga = await someUser(db, 'olga', 'operator');
  await addResources(db, ada.id, [{ name: 'orion', kind: 'slurm' }]);
  await restart();
});
afterEach(() => store.close());

const pageOf = (user, query = {}) => noticePage(db, user.id, { unreadOnly: false, limit: 50, ...query });
const titlesOf = async (user) => (await pageOf(user)).rows.map(({ title }) => title);

async function observe(state, alarm?) {
  journal.login(1, { state, alarm, surveyedAt: 0 });
  await journal.flush();
}

async function fail(name = 'fit') {
  const id = await someJob(db, ada.id);
  await db.submission.update({ where: { id: Number(id) }, data: { name } });
  await setJob(db, id, { state: 'failed', reason: 'Exited with status 3.\r\n.\r\nRCPT TO:<eve@example.org>' });
  journal.ended(Number(id));
  await journal.flush();
}

const mailerFor = (env, more = {}) =>
  new Mailer({ db, epoch, log: pino({ enabled: false }), settings: { ...mailSettings(env), ...more } });

test('a trouble is told once while it lasts, also across restarts, to those who can end it', async () => {
  await observe('needsLogin');
  await restart();
  for (const state of ['connecting', 'stale', 'needsLogin']) await observe(state);
  expect([await titlesOf(ada), await titlesOf(olga)]).toEqual([['orion needs you to sign in'], []]);
  for (const state of ['ready', 'refused']) await observe(state);
  expect(await titlesOf(ada)).toEqual(['orion has refused your login', 'orion needs you to sign in']);

  const alarm = { message: 'It is open.', needsClearing: false };
  await observe('stale', alarm);
  await observe('connecting');
  await observe('ready', alarm);
  expect(await titlesOf(olga)).toEqual(['Alarm at the telescope orion']);
  await observe('ready', { message: 'It could not be parked.', needsClearing: true });
  expect(await titlesOf(olga)).toHaveLength(2);

  const { rows, nextCursor, unread } = await pageOf(ada, { limit: 3 });
  expect(unread).toBe(4);
  expect(await pageOf(ada, { before: Number(nextCursor) })).toMatchObject({ rows: [{ id: 1 }], nextCursor: null });
  await markRead(db, ada.id, rows[1].id);
  await markRead(db, ada.id, 1);
  expect(await pageOf(ada, { unreadOnly: true })).toMatchObject({ rows: [rows[0]], unread: 1 });
  await markRead(db, ada.id, 1_000_000);
  await fail();
  expect([(await pageOf(ada)).unread, (await pageOf(olga)).unread]).toEqual([1, 2]);
});

test('a refused mail is tried again, a burst is one mail, and names stay text', async () => {
  await using mailbox = await startMailbox();
  const mailer = mailerFor(mailbox.env);
  await fail('é\r\nBcc: eve@example.org\r\n\r\n<b>');
  const start = Date.now() + MINUTE;
  const at = (minutes) => mailer.round(() => start + minutes * MINUTE);
  mailbox.gate = () => Promise.reject(new Error('Greylisted'));
  await at(0);
  expect(await failingMail(db)).toEqual({ count: 1, error: expect.stringContaining('451 Greylisted') });
  mailbox.gate = async () => {};
  await at(0);
  expect(mailbox.mails).toEqual([]);
  await at(10);
  const [mail] = mailbox.mails;
  expect(mail).toMatchObject({
    recipients: ['ada@example.org'],
    subject: '[gridbroker] Job 1 (é Bcc: eve@example.org <b>) failed',
    text: expect.stringContaining('RCPT TO:<eve@example.org>'),
  });
  expect([mail.bcc, mail.html]).toEqual([undefined, undefined]);

  await fail();
  await fail();
  await at(10.5);
  expect(mailbox.mails).toHaveLength(1);
  await at(11);
  await setMailedKinds(db, ada.id, ['alarm']);
  await fail();
  await observe('ready', { message: 'It is open.', needsClearing: false });
  await db.user.update({ where: { id: olga.id }, data: { disabled: true } });
  await at(11.1);
  await at(60);
  expect(mailbox.mails.slice(1).map(({ subject, recipients }) => `${recipients} ${subject}`)).toEqual([
    'ada@example.org [gridbroker] Job 2 (fit) failed, and 1 more',
    'ada@example.org [gridbroker] Alarm at the telescope orion',
  ]);
});

test('an engine that has lost the lead sends nothing, and no password goes to a server without TLS', async () => {
  let signIns = 0;
  await using mailbox = await startMailbox({
    onAuth: (_, __, done) => done(null, { user: ++signIns }),
  });
  await fail();
  const former = mailerFor(mailbox.env);
  await restart();
  await expect(former.round(Date.now)).rejects.toThrow('taken over');
  await mailerFor(mailbox.env, { tls: 'required' }).round(() => Date.now() + MINUTE);
  expect([(await failingMail(db)).error, signIns]).toEqual([expect.stringContaining('STARTTLS'), 0]);

  await mailerFor(mailbox.env).round(() => Date.now() + 4 * 24 * 60 * MINUTE);
  expect([(await failingMail(db)).count, mailbox.mails]).toEqual([0, []]);
});
