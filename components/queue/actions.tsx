import { useMutation } from '@tanstack/react-query';
import { ArrowUpToLine, Ban, Pause, Pencil, Play, RotateCcw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { duration, fields, type Scalar, size } from '@/server/model/fields';
import { steers } from '@/server/model/rights';
import { isFinal, JOB_STATES, type JobState } from '@/server/model/states';
import { counted } from '@/server/model/units';
import type { Controlled, JobRow } from '@/server/model/views';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { useViewer } from '../shell/viewer';
import { FormDialog } from '../ui/dialog';
import { Checkbox, FieldRow, Input } from '../ui/field';
import type { MenuItem } from '../ui/menu';
import { toastError } from '../ui/notice';
import { AlterDialog } from './alter-dialog';

export const LIVE_STATES: JobState[] = JOB_STATES.filter((state) => !isFinal(state));

const IN_THE_BROKER: JobState[] = ['waiting', 'queued', 'held'];

export function countIn(rows: Pick<JobRow, 'counts'>[], states: JobState[]): number {
  return rows.flatMap(({ counts }) => states.map((state) => counts[state] ?? 0)).reduce((sum, count) => sum + count, 0);
}

const idsOf = (rows: JobRow[]): string[] => rows.map(({ id }) => id);

function report(doing: string, { count, skipped, applied }: Controlled): void {
  const reasons = skipped.slice(0, 3).map(({ reason }) => reason);
  const description = [...reasons, ...(applied ? [] : ['This takes effect when the engine is back.'])].join(' ');
  (count ? toast.success : toast.warning)(count ? `${doing} ${counted(count, 'job')}` : 'Nothing changed', {
    description,
  });
}

const reporting = (doing: string) => ({
  onSuccess: (result: Controlled) => report(doing, result),
  onError: toastError,
});

export interface JobActions {
  /** What the viewer can do to at least one of these jobs. */
  offeredFor(rows: JobRow[]): MenuItem[];
  dialog: ReactNode;
}

const FOR_COMPUTING = ['Suspend', 'Move to the top', 'Change'];

/** With `observing`, it leaves out what has no meaning at a telescope. */
export function useJobActions({ observing = false } = {}): JobActions {
  const viewer = useViewer();
  const [dialog, setDialog] = useState<ReactNode>();
  const close = (): void => setDialog(undefined);
  const hold = useMutation(api.jobs.hold.mutationOptions(reporting('Holding')));
  const release = useMutation(api.jobs.release.mutationOptions(reporting('Releasing')));
  const suspend = useMutation(api.jobs.suspend.mutationOptions(reporting('Suspending')));
  const resume = useMutation(api.jobs.resume.mutationOptions(reporting('Resuming')));
  const top = useMutation(api.jobs.top.mutationOptions(reporting('Moving up')));

  const actions: (Omit<MenuItem, 'onSelect'> & { from: JobState[]; act(rows: JobRow[]): void })[] = [
    {
      label: 'Hold',
      icon: Pause,
      from: ['waiting', 'queued', 'pending'],
      act: (rows) => hold.mutate({ ids: idsOf(rows) }),
    },
    { label: 'Release', icon: Play, from: ['held'], act: (rows) => release.mutate({ ids: idsOf(rows) }) },
    { label: 'Suspend', icon: Pause, from: ['running'], act: (rows) => suspend.mutate({ ids: idsOf(rows) }) },
    { label: 'Resume', icon: Play, from: ['suspended'], act: (rows) => resume.mutate({ ids: idsOf(rows) }) },
    {
      label: 'Move to the top',
      icon: ArrowUpToLine,
      from: IN_THE_BROKER,
      act: (rows) => top.mutate({ ids: idsOf(rows) }),
    },
    {
      label: 'Change',
      icon: Pencil,
      from: IN_THE_BROKER,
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
      act: (rows) => setDialog(<RetryDialog rows={rows} observing={observing} onClose={close} />),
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
      actions.flatMap(({ label, icon, from, act }) => {
        if (observing && FOR_COMPUTING.includes(label)) return [];
        const eligible = rows.filter((row) => steers(viewer, row.owner.id) && countIn([row], from));
        return eligible.length ? [{ label, icon, onSelect: () => act(eligible) }] : [];
      }),
  };
}

interface ActionDialogProps {
  rows: JobRow[];
  onClose(): void;
}

function CancelDialog({ rows, onClose }: ActionDialogProps): ReactNode {
  const cancel = useMutation(api.jobs.cancel.mutationOptions({ onSuccess: (result) => report('Cancelling', result) }));
  const jobs = counted(countIn(rows, LIVE_STATES), 'job');
  return (
    <FormDialog
      title={`Cancel ${jobs}?`}
      description="Running work is stopped. Its logs and outputs so far come back."
      action={`Cancel ${jobs}`}
      danger
      mutation={cancel}
      onSubmit={() => cancel.mutate({ ids: idsOf(rows) }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

const RETRY_FORM = { schema: fields({ memory: size.optional(), time: duration.optional() }), codecs: {} };

function RetryDialog({ rows, observing, onClose }: ActionDialogProps & { observing: boolean }): ReactNode {
  const retry = useMutation(api.jobs.retry.mutationOptions({ onSuccess: (result) => report('Retrying', result) }));
  const form = useForm<unknown, { memory?: Scalar; time?: Scalar }>(RETRY_FORM, {});
  const failed = countIn(rows, ['failed']);
  const cancelled = countIn(rows, ['cancelled']);
  const [onlyFailed, setOnlyFailed] = useState(failed > 0);
  return (
    <FormDialog
      title={`Retry ${counted(onlyFailed ? failed : failed + cancelled, 'job')}`}
      description={observing ? 'Only the frames that are missing are taken.' : 'Jobs that succeeded are left alone.'}
      action="Retry"
      mutation={retry}
      onSubmit={() =>
        form.check() && retry.mutate({ ids: idsOf(rows), failed: onlyFailed, ...form.input }, { onSuccess: onClose })
      }
      onClose={onClose}
    >
      {!observing && (
        <FieldRow>
          <Input label="Memory" placeholder="As before" hint="Per node, such as 16G" {...form.field('memory')} />
          <Input label="Time" placeholder="As before" hint="Such as 4h" {...form.field('time')} />
        </FieldRow>
      )}
      {failed > 0 && cancelled > 0 && (
        <Checkbox
          label={`Also the ${counted(cancelled, 'cancelled job')}`}
          checked={!onlyFailed}
          onChange={() => setOnlyFailed(!onlyFailed)}
        />
      )}
    </FormDialog>
  );
}
