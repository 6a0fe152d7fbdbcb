import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { duration, fields, type Scalar, size } from '@/server/model/fields';
import { counted } from '@/server/model/units';
import type { Controlled, JobRow } from '@/server/model/views';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { FormDialog } from '../ui/dialog';
import { Checkbox, FieldRow, Input } from '../ui/field';
import { countIn, LIVE_STATES } from './counts';

export const idsOf = (rows: JobRow[]): string[] => rows.map(({ id }) => id);

export function report(doing: string, { count, skipped, applied }: Controlled): void {
  const reasons = skipped.slice(0, 3).map(({ reason }) => reason);
  const description = [...reasons, ...(applied ? [] : ['This takes effect when the engine is back.'])].join(' ');
  (count ? toast.success : toast.warning)(count ? `${doing} ${counted(count, 'job')}` : 'Nothing changed', {
    description,
  });
}

interface ActionDialogProps {
  rows: JobRow[];
  onClose(): void;
}

export function CancelDialog({ rows, onClose }: ActionDialogProps): ReactNode {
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

export function RetryDialog({ rows, onClose }: ActionDialogProps): ReactNode {
  const observing = rows.every(({ isObservation }) => isObservation);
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
