import { useMutation } from '@tanstack/react-query';
import { OctagonX, Play, Siren } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import type { TelescopeView } from '@/server/model/telescope-views';
import { api } from '../api';
import { useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { FormDialog } from '../ui/dialog';
import { toastError } from '../ui/notice';
import { useTelescopes } from './use-telescopes';

/** On every page and for every user, since whoever sees it first can call the site. */
export function Alarms(): ReactNode {
  const { isOperator } = useViewer();
  const [clearing, setClearing] = useState<string>();
  const telescopes = useTelescopes().data ?? [];
  return (
    <>
      {telescopes.map(
        ({ name, alarm }) =>
          alarm && (
            <div
              key={name}
              role="alert"
              className="flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg bg-bad px-4 py-3 text-surface lg:sticky lg:top-2 lg:z-20"
            >
              <Siren className="size-6 shrink-0" />
              <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
                <Link href={`/registry/${name}`} className="text-base font-semibold underline underline-offset-2">
                  Alarm at {name}
                </Link>
                <p>{alarm.message}</p>
              </div>
              {isOperator && alarm.needsClearing && (
                <Button className="text-ink" onClick={() => setClearing(name)}>
                  Clear the alarm
                </Button>
              )}
            </div>
          ),
      )}
      {clearing && <ClearDialog name={clearing} onClose={() => setClearing(undefined)} />}
    </>
  );
}

interface SafetyDialogProps {
  name: string;
  onClose(): void;
}

export function ClearDialog({ name, onClose }: SafetyDialogProps): ReactNode {
  const clear = useMutation(api.telescopes.clearAlarm.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Let ${name} take work again?`}
      description="Make sure first that the mount can move and the roof can close. It may open and slew at once."
      action="Clear"
      danger
      mutation={clear}
      onSubmit={() => clear.mutate({ name })}
      onClose={onClose}
    />
  );
}

export function StopSwitch({ telescope: { name, stoppedBy } }: { telescope: TelescopeView }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const resume = useMutation(api.telescopes.stop.mutationOptions({ onError: toastError }));
  if (!useViewer().isOperator) return null;
  return (
    <>
      {stoppedBy ? (
        <Button icon={Play} busy={resume.isPending} onClick={() => resume.mutate({ name, stopped: false })}>
          Allow commands
        </Button>
      ) : (
        <Button icon={OctagonX} className="text-bad" onClick={() => setAsking(true)}>
          Stop all commands
        </Button>
      )}
      {isAsking && <StopDialog name={name} onClose={() => setAsking(false)} />}
    </>
  );
}

function StopDialog({ name, onClose }: SafetyDialogProps): ReactNode {
  const stop = useMutation(api.telescopes.stop.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Stop all commands to ${name}?`}
      description="This is no emergency stop: what is under way goes on. Nothing more is sent, not even a park when it rains. An armed watchdog will park and close."
      action="Stop"
      danger
      mutation={stop}
      onSubmit={() => stop.mutate({ name, stopped: true })}
      onClose={onClose}
    />
  );
}
