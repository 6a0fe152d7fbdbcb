import { api } from '../client';
import { type JsonOption, localTime, print, table } from '../output';

export async function list(options: JsonOption & { unread?: boolean; limit?: number }): Promise<void> {
  print(options, await api.notices.list.query({ unread: options.unread, limit: options.limit }), ({ rows }) =>
    rows.length
      ? table(rows.map(({ read, at, title, detail }) => [read ? '' : '*', localTime(at), `${title}. ${detail}`]))
      : `There are no ${options.unread ? 'unread ' : ''}notices.`,
  );
}

export async function read(options: JsonOption): Promise<void> {
  await api.notices.read.mutate({});
  print(options, { read: true }, () => 'All notices are marked as read.');
}

export async function mail(words: string[], options: JsonOption): Promise<void> {
  const kinds = words.flatMap((word) => word.toLowerCase().split(',')).filter((word) => word && word !== 'none');
  const choice = await (words.length ? api.notices.chooseMail.mutate({ kinds }) : api.notices.mail.query());
  print(options, choice, ({ kinds, address, available }) => {
    const chosen = `Mailed to ${address}: ${kinds.join(', ') || 'none'}`;
    return available ? chosen : `${chosen}\nNothing is sent until an admin sets GRIDBROKER_SMTP_URL.`;
  });
}
