'use client';
import { keepPreviousData, skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { FileUp } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { stringify } from 'yaml';
import { messageOf } from '@/server/model/errors';
import { type JobFile, jobFile } from '@/server/model/job-file';
import { LIMITS } from '@/server/model/limits';
import { formatSize } from '@/server/model/units';
import { decodeXml } from '@/server/model/xml-text';
import { asWorkflow } from '@/server/translators/requests';
import { api, ownPace } from '../api';
import { useForm } from '../form/use-form';
import { PickButton } from '../submit/drop-zone';
import { missingInputs } from '../submit/import-job';
import { Inputs } from '../submit/inputs';
import { type Earlier, FromEarlier, ImportNotice, SubmitBar, SubmitFrame } from '../submit/parts';
import type { PickedFile } from '../submit/picked-files';
import { useSubmitting } from '../submit/submitting';
import { attached, useAttachments } from '../submit/use-attachments';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Code } from '../ui/code';
import { Select } from '../ui/field';
import { Fold } from '../ui/fold';
import { ErrorNotice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { useDebounced } from '../ui/use-debounced';
import { ExposureFields, TargetFields, TimeFields } from './main-fields';
import { PlacementFields, PriorityFields, ReductionFields, SkyFields } from './more-fields';
import {
  BLANK_OBSERVATION,
  type ImportedObservations,
  importObservations,
  OBSERVE_FORM,
  sketchOf,
} from './observe-form';
import { Prospects } from './prospects';

export function ObservePage(): ReactNode {
  return <FromEarlier form={ObserveForm} />;
}

function ObserveForm({ from, start, stored }: Earlier): ReactNode {
  const form = useForm(OBSERVE_FORM, start.observe ? start : BLANK_OBSERVATION);
  const attachments = useAttachments(stored);
  const [imported, setImported] = useState<ImportedObservations | Error>();
  const [named, setNamed] = useState<string[]>([]);
  const { idempotencyKey, onSuccess } = useSubmitting();
  const submit = useMutation(api.jobs.submit.mutationOptions({ onSuccess }));

  const { names, inputs, ...uploads } = attached(attachments);
  const job = names.length ? { ...form.input, reduce: { ...form.input.reduce, inputs: names } } : form.input;
  const missing = missingInputs(
    named,
    inputs.map(({ path }) => path),
  );
  const obstacle = uploads.obstacle ?? (missing.length > 0 && `Add or remove the input ${missing[0]}`);

  function load({ reduce, ...rest }: JobFile): void {
    form.load({ ...rest, reduce: reduce && { ...reduce, inputs: undefined } });
    setNamed([reduce?.inputs ?? []].flat().map(String));
  }

  async function readFile([picked]: PickedFile[]): Promise<void> {
    if (!picked) return;
    const { file, path } = picked;
    try {
      if (file.size > LIMITS.documentBytes)
        throw new Error(`${path} is larger than ${formatSize(LIMITS.documentBytes)}.`);
      const result = importObservations(decodeXml(new Uint8Array(await file.arrayBuffer())), path, Date.now());
      load(result.jobs[0] as JobFile);
      setImported(result);
    } catch (error) {
      setImported(new Error(messageOf(error)));
    }
  }

  return (
    <>
      <PageHeader
        title="Observe"
        description={from ? `Filled in from job ${from}` : 'The broker chooses the telescope and the time'}
      >
        <PickButton picks="file" icon={FileUp} onFiles={readFile}>
          Open a YAML, RTML or LCO file
        </PickButton>
      </PageHeader>
      <SubmitFrame
        onSubmit={() => {
          if (obstacle || submit.isPending || submit.isSuccess || !form.check()) return;
          submit.mutate({ job, inputs, idempotencyKey });
        }}
      >
        <div className="min-w-0 space-y-5">
          {imported && <ImportNotice imported={imported} />}
          {imported && 'jobs' in imported && imported.jobs.length > 1 && (
            <Requests key={JSON.stringify(imported.jobs)} jobs={imported.jobs} onChoose={load} />
          )}
          <TargetFields form={form} />
          <ExposureFields form={form} />
          <TimeFields form={form} />
          <Card flush>
            <SkyFields form={form} />
            <PlacementFields form={form} />
            <PriorityFields form={form} />
            <ReductionFields form={form}>
              <Inputs
                attachments={attachments}
                missing={missing}
                onDismiss={(name) => setNamed(named.filter((other) => other !== name))}
              />
            </ReductionFields>
            <Fold title="As a file" summary="For gridbroker submit">
              <Code label="observation.yaml" text={stringify(job, { lineWidth: 0 })} />
            </Fold>
          </Card>
        </div>
        <Preview job={form.input}>
          <SubmitBar action="Submit observation" mutation={submit} obstacle={obstacle} />
        </Preview>
      </SubmitFrame>
    </>
  );
}

/** For a document with more than one. */
function Requests({ jobs, onChoose }: { jobs: JobFile[]; onChoose(job: JobFile): void }): ReactNode {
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

function Preview({ job, children }: { job: JobFile; children: ReactNode }): ReactNode {
  const settled = useDebounced(job);
  const sketch = useMemo(() => sketchOf(settled), [settled]);
  const valid = useMemo(() => jobFile.safeParse(settled).success, [settled]);
  const preview = useQuery(
    api.observations.preview.queryOptions(valid ? { job: settled } : skipToken, {
      ...ownPace(15_000),
      placeholderData: keepPreviousData,
    }),
  );
  return (
    <Card title="Where and when" className="xl:sticky xl:top-5" flush>
      <div className="overflow-y-auto xl:max-h-[calc(100dvh-15rem)]">
        <Prospects observation={sketch} preview={valid ? preview.data : undefined} />
      </div>
      <div className="space-y-3 border-t p-4">
        <ErrorNotice error={preview.error} />
        {children}
      </div>
    </Card>
  );
}
