import type { ReactNode } from 'react';
import { CHECKPOINT_SIGNALS, DEFAULT_EXIT_CODES, DEFAULT_GRACE_SECONDS } from '@/server/model/checkpoint';
import type { JobFile } from '@/server/model/job-file';
import { exactDuration } from '@/server/model/units';
import type { Form } from '../form/use-form';
import { FieldRow, Input, Select, TextArea } from '../ui/field';
import { Fold } from '../ui/fold';

export function CheckpointFields({ form: { field, uses } }: { form: Form<JobFile> }): ReactNode {
  return (
    <Fold title="Checkpoint" summary="Save the state, and go on elsewhere" reveal={uses('checkpoint')}>
      <TextArea
        label="Checkpoint files"
        placeholder="state.dat"
        hint="Names or patterns, one on each line. The next attempt finds them in place."
        {...field('checkpoint.files')}
      />
      <FieldRow>
        <Select
          label="Checkpoint signal"
          hint="The job saves, then exits or touches $GRIDBROKER_SAVED"
          choices={[['', 'None'], ...Object.keys(CHECKPOINT_SIGNALS).map((name) => [name, `SIG${name}`] as const)]}
          {...field('checkpoint.signal')}
        />
        <Input
          mono
          label="Or a checkpoint command"
          placeholder="./save-state"
          hint="Returns once the files are complete"
          {...field('checkpoint.command')}
        />
      </FieldRow>
      <FieldRow>
        <Input
          label="Grace period"
          placeholder={exactDuration(DEFAULT_GRACE_SECONDS)}
          hint="The time it has to save"
          {...field('checkpoint.grace')}
        />
        <Input label="Interval" placeholder="30m" hint="Also save this often" {...field('checkpoint.interval')} />
        <Input
          label="Exit codes"
          placeholder={DEFAULT_EXIT_CODES.join(', ')}
          hint="Those that mean saved"
          {...field('checkpoint.exitCodes')}
        />
      </FieldRow>
    </Fold>
  );
}
