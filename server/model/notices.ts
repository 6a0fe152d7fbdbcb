// What people are told of, and in which words.
import { type LoginState, overallState } from './states';
import { counted, shortened } from './units';
import type { Page, StateCounts } from './views';

export const NOTICE_KINDS = ['succeeded', 'failed', 'cancelled', 'login', 'alarm'] as const;
export type NoticeKind = (typeof NOTICE_KINDS)[number];

export const NOTICE_DAYS = 30;
/** Counting stops here. */
export const MOST_UNREAD = 1000;

const LONGEST_DETAIL = 1000;

export interface NoticeText {
  kind: NoticeKind;
  /** One line. */
  title: string;
  detail: string;
  /** Of the dashboard's page that says more. */
  path: string;
}

export interface NoticeView extends NoticeText {
  id: number;
  at: number;
  read: boolean;
}

export interface NoticePage extends Page<NoticeView> {
  /** Of all pages, up to 1,000. */
  unread: number;
}

export interface MailChoice {
  kinds: NoticeKind[];
  address: string;
  /** Whether the server has been given a mail server. */
  available: boolean;
}

export interface EndedWork {
  id: number;
  name: string;
  isWorkflow: boolean;
  counts: StateCounts;
  /** Of the first job that ended as the whole did. */
  first: { id: string; reason: string | null };
}

function text(kind: NoticeKind, title: string, detail: string, path: string): NoticeText {
  return { kind, title: title.replace(/[\p{Cc}\s]+/gu, ' '), detail: shortened(detail, LONGEST_DETAIL), path };
}

/** Undefined while any of its jobs is live. */
export function workNotice({ id, name, isWorkflow, counts, first }: EndedWork): NoticeText | undefined {
  const state = overallState(counts);
  if (state !== 'succeeded' && state !== 'failed' && state !== 'cancelled') return undefined;
  const { succeeded = 0, failed = 0, cancelled = 0 } = counts;
  const isSingle = first.id === String(id);
  const noun = isWorkflow ? 'Workflow' : isSingle ? 'Job' : 'Array';
  const tally = Object.entries({ succeeded, failed, cancelled })
    .flatMap(([word, count]) => (count ? `${count} ${word}` : []))
    .join(', ');
  const example = state !== 'succeeded' && first.reason ? ` ${first.id}: ${first.reason}` : '';
  const detail = isSingle ? first.reason : `${counted(succeeded + failed + cancelled, 'job')}: ${tally}.${example}`;
  const verb = state === 'cancelled' ? 'was cancelled' : state;
  return text(state, `${noun} ${id} (${name}) ${verb}`, detail ?? '', `/jobs/${id}`);
}

const LOGIN_TITLES: Partial<Record<LoginState, string>> = {
  needsLogin: 'needs you to sign in',
  refused: 'has refused your login',
  hostKey: 'has a host key that an admin must confirm',
};

/** Whether only a person can get the login going again. */
export const needsPerson = (state: LoginState): boolean => state in LOGIN_TITLES;

export function loginNotice(resource: string, state: LoginState, message = ''): NoticeText {
  const detail = `${message} It gets no work meanwhile, and jobs there keep their state.`.trim();
  return text('login', `${resource} ${LOGIN_TITLES[state]}`, detail, `/registry/${resource}`);
}

export function alarmNotice(telescope: string, message: string): NoticeText {
  return text('alarm', `Alarm at the telescope ${telescope}`, message, `/registry/${telescope}`);
}
