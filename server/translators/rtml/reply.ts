import { type InputError, invalid } from '../../model/errors';
import { childOf, descendantsOf, type Element, parseRtml, textOf } from './xml';

export interface RtmlReply {
  /** Of the request, without "rtml://". */
  uid: string;
  state: 'confirmed' | 'rejected' | 'updated' | 'completed' | 'failed';
  reason?: string;
  images: { url: string }[];
}

/** By version 2's type and version 3's mode. */
const STATES = new Map<string, RtmlReply['state']>([
  ['confirmation', 'confirmed'],
  ['confirm', 'confirmed'],
  ['acknowledged', 'confirmed'],
  ['reject', 'rejected'],
  ['update', 'updated'],
  ['observation', 'completed'],
  ['complete', 'completed'],
  ['incomplete', 'failed'],
  ['abort', 'failed'],
  ['fail', 'failed'],
  ['failed', 'failed'],
]);

/** Version 3 gives it in the last entry of the history, version 2 as loose text. */
function reasonIn(root: Element): string | undefined {
  const entry = root.children.findLast(({ name }) => name === 'History')?.children.at(-1);
  const rejection = childOf(entry, 'Rejection');
  const details = rejection ? [rejection.attributes.reason, rejection.text, textOf(rejection, 'Description')] : [];
  const reasons = [...details, textOf(entry, 'Error'), textOf(entry, 'Description'), root.text].filter(Boolean);
  return reasons.join('; ').slice(0, 500) || undefined;
}

export function readRtmlReply(text: string): RtmlReply {
  const { root, kind } = parseRtml(text);
  const refuse = (message: string): InputError => invalid('', message, { line: root.line });
  const state = STATES.get(kind);
  if (!state) throw refuse(`is an RTML document of the kind "${kind}", not a reply to a request`);
  const uid = root.attributes.uid ?? textOf(root, 'IntelligentAgent');
  if (!uid) throw refuse('does not say which request it answers');
  const images = descendantsOf(root)
    .filter(({ name }) => name === 'ImageData')
    .map((image) => ({ url: textOf(image, 'Uri') ?? image.text }))
    .filter(({ url }) => /^\S+$/.test(url));
  return { uid: uid.replace(/^rtml:\/\//, ''), state, reason: reasonIn(root), images };
}
