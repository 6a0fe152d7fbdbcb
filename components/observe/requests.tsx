import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { JobFile } from '@/server/model/job-file';
import { asWorkflow } from '@/server/translators/requests';
import { api } from '../api';
import { useSubmitting } from '../submit/submitting';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Select } from '../ui/field';
import { ErrorNotice } from '../ui/notice';

/** For a document with more than one. */
export function Requests({ jobs, onChoose }: { jobs: JobFile[]; onChoose(job: JobFile): void }): ReactNode {
  const { idempotencyKey, onSuccess } = useSubmitting();
  const submit = useMutation(api.workflows.submit.mutationOptions({ onSuccess }));
  return (
    <Card>
      <div className="flex flex-wrap items-end gap-3">
        <Select
          label="Request in the form"
          className="flex-1 basis-48"
          choices={jobs.map(({ name }, at) => [String(at), `${at + 1} of ${jobs.length}${name ? `: ${name}` : ''}`])}
          onChange={({ target }) => onChoose(jobs[Number(target.value)] as JobFile)}
        />
        <Button
          busy={submit.isPending || submit.isSuccess}
          onClick={() => submit.mutate({ workflow: asWorkflow(jobs), idempotencyKey })}
        >
          Submit all {jobs.length} unchanged
        </Button>
      </div>
      <ErrorNotice error={submit.error} />
    </Card>
  );
}
