'use client';
import { useMutation } from '@tanstack/react-query';
import { FileUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { stringify } from 'yaml';
import { messageOf } from '@/server/model/errors';
import type { JobFile } from '@/server/model/job-file';
import { LIMITS } from '@/server/model/limits';
import { formatSize } from '@/server/model/units';
import { decodeXml } from '@/server/model/xml-text';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { PickButton } from '../submit/drop-zone';
import { type Earlier, FromEarlier } from '../submit/from-earlier';
import { ImportNotice } from '../submit/import-notice';
import { Inputs } from '../submit/inputs';
import type { PickedFile } from '../submit/picked-files';
import { SubmitFrame } from '../submit/submit-frame';
import { useSubmitting } from '../submit/submitting';
import { useAttachments } from '../submit/use-attachments';
import { Card } from '../ui/card';
import { Code } from '../ui/code';
import { Fold } from '../ui/fold';
import { PageHeader } from '../ui/page-header';
import { ExposureFields, TargetFields, TimeFields } from './main-fields';
import { PlacementFields, PriorityFields, ReductionFields, SkyFields } from './more-fields';
import { BLANK_OBSERVATION, type ImportedObservations, importObservations, OBSERVE_FORM } from './observe-form';
import { Preview } from './preview';
import { Requests } from './requests';

export function ObservePage(): ReactNode {
  return <FromEarlier form={ObserveForm} />;
}

function ObserveForm({ from, start, stored }: Earlier): ReactNode {
  const form = useForm(OBSERVE_FORM, start.observe ? start : BLANK_OBSERVATION);

  const [imported, setImported] = useState<ImportedObservations | Error>();
  const [named, setNamed] = useState<string[]>([]);
  const attachments = useAttachments(stored, named);
  const { idempotencyKey, onSuccess } = useSubmitting();
  const submit = useMutation(api.jobs.submit.mutationOptions({ onSuccess }));

  const { names, inputs, obstacle } = attachments;
  const job = names ? { ...form.input, reduce: { ...form.input.reduce, inputs: names } } : form.input;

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
        action="Submit observation"
        mutation={submit}
        obstacle={obstacle}
        onSubmit={() => form.check() && submit.mutate({ job, inputs, idempotencyKey })}
        previewTitle="Where and when"
        preview={<Preview job={form.input} />}
      >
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
            <Inputs attachments={attachments} onDismiss={(name) => setNamed(named.filter((other) => other !== name))} />
          </ReductionFields>
          <Fold title="As a file" summary="For gridbroker submit">
            <Code label="observation.yaml" text={stringify(job, { lineWidth: 0 })} />
          </Fold>
        </Card>
      </SubmitFrame>
    </>
  );
}
