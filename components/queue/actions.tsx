import { useMutation } from '@tanstack/react-query';
import { ArrowUpToLine, Ban, Pause, Pencil, Play, RotateCcw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { steers } from '@/server/model/rights';
import type { JobState } from '@/server/model/states';
import { counted } from '@/server/model/units';
import type { Controlled, JobRow } from '@/server/model/views';
import { api } from '../api';
import { useViewer } from '../shell/viewer';
import type { MenuItem } from '../ui/menu';
import { toastError } from '../ui/notice';
import { CancelDialog, idsOf, RetryDialog, report } from './action-dialogs';
import { AlterDialog } from './alter-dialog';
import { countIn, LIVE_STATES } from './counts';

const IN_THE_BROKER: JobState[] = ['waiting', 'queued', 'held'];

const reporting = (doing: string) => ({
  onSuccess: (result: Controlled) => report(doing, result),
  onError: toastError,
});

interface Action extends Omit<MenuItem, 'onSelect'> {
  from: JobState[];
  /** It has no meaning at a telescope. */
  computingOnly?: boolean;
  act(rows: JobRow[]): void;
}

export interface JobActions {
  /** What the viewer can do to at least one of these jobs. */
  offeredFor(rows: JobRow[]): MenuItem[];
  dialog: ReactNode;
}

export function useJobActions(): JobActions {
  const viewer = useViewer();
  const [dialog, setDialog] = useState<ReactNode>();
  const close = (): void => setDialog(undefined);
  const hold = useMutation(api.jobs.hold.mutationOptions(reporting('Holding')));
  const release = useMutation(api.jobs.release.mutationOptions(reporting('Releasing')));
  const suspend = useMutation(api.jobs.suspend.mutationOptions(reporting('Suspending')));
  const resume = useMutation(api.jobs.resume.mutationOptions(reporting('Resuming')));
  const top = useMutation(api.jobs.top.mutationOptions(reporting('Moving up')));

  const actions: Action[] = [
    {
      label: 'Hold',
      icon: Pause,
      from: ['waiting', 'queued', 'pending'],
      act: (rows) => hold.mutate({ ids: idsOf(rows) }),
    },
    { label: 'Release', icon: Play, from: ['held'], act: (rows) => release.mutate({ ids: idsOf(rows) }) },
    {
      label: 'Suspend',
      icon: Pause,
      from: ['running'],
      computingOnly: true,
      act: (rows) => suspend.mutate({ ids: idsOf(rows) }),
    },
    { label: 'Resume', icon: Play, from: ['suspended'], act: (rows) => resume.mutate({ ids: idsOf(rows) }) },
    {
      label: 'Move to the top',
      icon: ArrowUpToLine,
      from: IN_THE_BROKER,
      computingOnly: true,
      act: (rows) => top.mutate({ ids: idsOf(rows) }),
    },
    {
      label: 'Change',
      icon: Pencil,
      from: IN_THE_BROKER,
      computingOnly: true,
      act: (rows) =>
        setDialog(
          <AlterDialog
            title={`Change ${counted(countIn(rows, IN_THE_BROKER), 'job')}`}
            ids={idsOf(rows)}
            onDone={(result) => report('Changing', result)}
            onClose={close}
          />,
        ),
    },
    {
      label: 'Retry',
      icon: RotateCcw,
      from: ['failed', 'cancelled'],
      act: (rows) => setDialog(<RetryDialog rows={rows} onClose={close} />),
    },
    {
      label: 'Cancel',
      icon: Ban,
      from: LIVE_STATES,
      act: (rows) => setDialog(<CancelDialog rows={rows} onClose={close} />),
    },
  ];

  return {
    dialog,
    offeredFor: (rows) =>
      actions.flatMap(({ label, icon, from, computingOnly, act }) => {
        const eligible = rows.filter(
          (row) => steers(viewer, row.owner.id) && countIn([row], from) && !(computingOnly && row.isObservation),
        );
        return eligible.length ? [{ label, icon, onSelect: () => act(eligible) }] : [];
      }),
  };
}
