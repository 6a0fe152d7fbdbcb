import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { type MailChoice, NOTICE_KINDS, type NoticeKind } from '@/server/model/notices';
import { api } from '../api';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Checkbox } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { toastError } from '../ui/notice';
import { askForDesktop, useDesktopPermission } from './desktop';

const LABELS: Record<NoticeKind, string> = {
  succeeded: 'My work has succeeded',
  failed: 'My work has failed',
  cancelled: 'My work was cancelled',
  login: 'A login needs me',
  alarm: 'A telescope has an alarm',
};

const DESKTOP = {
  default: 'While the dashboard is open in the background, this browser can show notices on your desktop.',
  granted: 'This browser shows them while the dashboard is open in the background. Its site settings turn that off.',
  denied: 'This browser blocks them. Allow notifications in its site settings.',
  unavailable: 'This browser does not offer them here. They need an https address, or localhost.',
};

export function NoticeSettings(): ReactNode {
  const mail = useQuery(api.notices.mail.queryOptions());
  const permission = useDesktopPermission();
  return (
    <div id="notices">
      <Card title="Notices">
        <div className="grid gap-5 md:grid-cols-2 md:gap-13">
          <Loaded query={mail}>{(choice) => <MailChoices choice={choice} />}</Loaded>
          <div className="space-y-2">
            <h3 className="font-medium">On the desktop</h3>
            <p className="text-muted">{DESKTOP[permission]}</p>
            {permission === 'default' && <Button onClick={askForDesktop}>Allow desktop notifications</Button>}
          </div>
        </div>
      </Card>
    </div>
  );
}

function MailChoices({ choice }: { choice: MailChoice }): ReactNode {
  const [ticked, setTicked] = useState<NoticeKind[]>();
  const kinds = ticked ?? choice.kinds;
  const choose = useMutation(
    api.notices.chooseMail.mutationOptions({
      // Quick clicks are saved in their order.
      scope: { id: 'mail' },
      onError(error) {
        toastError(error);
        setTicked(undefined);
      },
    }),
  );
  function toggle(kind: NoticeKind): void {
    const next = kinds.includes(kind) ? kinds.filter((other) => other !== kind) : [...kinds, kind];
    setTicked(next);
    choose.mutate({ kinds: next });
  }
  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="font-medium wrap-anywhere">Mail {choice.address} when</legend>
      {NOTICE_KINDS.map((kind) => (
        <Checkbox key={kind} label={LABELS[kind]} checked={kinds.includes(kind)} onChange={() => toggle(kind)} />
      ))}
      {!choice.available && <p className="text-xs text-muted">Nothing is sent until an admin names a mail server.</p>}
    </fieldset>
  );
}
