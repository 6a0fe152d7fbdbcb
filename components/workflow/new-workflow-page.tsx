'use client';
import { skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { FileUp, Send } from 'lucide-react';
import { useRouter, useSearchParams } from 'next/navigation';
import { type ReactNode, useMemo, useState } from 'react';
import { toast } from 'sonner';
import { stringify } from 'yaml';
import type { StoredFile } from '@/server/model/job';
import { LIMITS } from '@/server/model/limits';
import { formatSize } from '@/server/model/units';
import { graphOf } from '@/server/model/workflow-views';
import { api, client, ownPace } from '../api';
import { DropZone, PickButton } from '../submit/drop-zone';
import { Inputs } from '../submit/inputs';
import type { PickedFile } from '../submit/picked-files';
import { useIdempotencyKey } from '../submit/submitting';
import { useAttachments } from '../submit/use-attachments';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { TextArea } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { ErrorNotice, Notice, toastError } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { useDebounced } from '../ui/use-debounced';
import { PlanCharts, PlanTable } from './comparison';
import { inputsByTask, readDraft, withValue } from './draft';
import { GraphCard } from './graph';
import { TaskForm } from './task-form';

const EXAMPLE = `name: mosaic
tasks:
  project: {script: "echo a > a.txt", outputs: [a.txt]}
  add: {script: "cat a.txt", after: [project]}`;

export function NewWorkflowPage(): ReactNode {
  const parameters = useSearchParams();
  const corrects = parameters.get('correct') ?? undefined;
  const id = corrects ?? parameters.get('from');
  const earlier = useQuery(
    api.workflows.source.queryOptions(id ? { id } : skipToken, { ...ownPace(false), gcTime: 0 }),
  );
  if (!id) return <Editor start="" stored={[]} />;
  return (
    <Loaded query={earlier}>
      {({ file, inputs }) => (
        <Editor key={id} start={stringify(file, { lineWidth: 0 })} stored={inputs} corrects={corrects} />
      )}
    </Loaded>
  );
}

function Editor({ start, stored, corrects }: { start: string; stored: StoredFile[]; corrects?: string }): ReactNode {
  const router = useRouter();
  const [text, setText] = useState(start);
  const [unfolded, setUnfolded] = useState(false);
  const idempotencyKey = useIdempotencyKey();

  const settled = useDebounced(text);
  const { read, error } = useMemo(() => readDraft(settled), [settled]);
  const tasks = read?.value.tasks ?? [];
  const attachments = useAttachments(stored, [...new Set(tasks.flatMap(({ spec }) => spec.inputs))]);

  const observes = tasks.some(({ spec }) => spec.observe);
  // The choice of algorithm changes no plan.
  const compared = read && !observes && { workflow: { ...read.written, algorithm: undefined } };
  const plans = useQuery(api.workflows.compare.queryOptions(compared || skipToken, ownPace(false)));
  const chosen = read?.value.settings.algorithm ?? 'best';
  const criticalPath = plans.data?.find(({ algorithm }) => algorithm === chosen)?.criticalPath ?? [];

  const send = useMutation({
    async mutationFn(): Promise<string> {
      const source = { workflow: read?.written ?? { tasks: {} }, inputs: inputsByTask(tasks, attachments.inputs) };
      if (!corrects) return (await client.workflows.submit.mutate({ ...source, idempotencyKey })).id;
      const { skipped } = await client.workflows.correct.mutate({ ...source, id: corrects });
      if (skipped[0]) throw new Error(skipped[0].reason);
      return corrects;
    },
    onSuccess(id) {
      toast.success(`${corrects ? 'Retried' : 'Submitted'} workflow ${id}`);
      router.push(`/jobs/${id}`);
    },
  });

  function set(path: string[], value: unknown): void {
    try {
      setText(withValue(text, path, value));
    } catch {
      toastError({ message: 'Correct the workflow file first.' });
    }
  }

  async function open([picked]: PickedFile[]): Promise<void> {
    if (picked && picked.file.size <= LIMITS.workflowBytes) setText(await picked.file.text());
    else if (picked) toastError({ message: `${picked.path} is larger than ${formatSize(LIMITS.workflowBytes)}.` });
  }

  const isReady = read && text === settled && !attachments.obstacle;
  return (
    <>
      <PageHeader
        title={corrects ? `Correct workflow ${corrects}` : 'Submit a workflow'}
        description={
          corrects ? 'What failed or is changed runs again, with all that follows it' : 'Jobs that pass files along'
        }
      >
        <PickButton picks="file" icon={FileUp} onFiles={open}>
          Open a workflow.yaml
        </PickButton>
        <Button
          variant="primary"
          icon={Send}
          busy={send.isPending || send.isSuccess}
          disabled={!isReady}
          onClick={() => send.mutate()}
        >
          {corrects ? 'Retry workflow' : 'Submit workflow'}
        </Button>
      </PageHeader>
      <ErrorNotice error={send.error} />
      <div className="grid items-start gap-5 xl:grid-cols-2">
        <Card>
          <DropZone onFiles={open}>
            <TextArea
              label="Workflow file"
              rows={12}
              placeholder={EXAMPLE}
              hint="Type it, drop a file here, or add tasks with the form"
              error={error}
              value={text}
              onChange={({ target }) => setText(target.value)}
            />
          </DropZone>
          <Inputs attachments={attachments} />
        </Card>
        {!corrects && (
          <TaskForm names={tasks.map(({ name }) => name)} onAdd={(name, task) => set(['tasks', name], task)} />
        )}
      </div>
      {read && (
        <>
          <GraphCard nodes={graphOf(tasks, unfolded, criticalPath)} unfolded={unfolded} onUnfold={setUnfolded} />
          {observes ? (
            <Notice>It observes, so the plan of the nights decides its times.</Notice>
          ) : (
            <Card title="Plans on the resources as they are now" flush>
              <Loaded query={plans}>
                {(list) => <PlanTable plans={list} chosen={chosen} onChoose={(name) => set(['algorithm'], name)} />}
              </Loaded>
            </Card>
          )}
          {plans.data && <PlanCharts key={plans.dataUpdatedAt} plans={plans.data} />}
        </>
      )}
    </>
  );
}
