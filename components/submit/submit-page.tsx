'use client';
import { useMutation } from '@tanstack/react-query';
import { FileUp, Save, Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { messageOf } from '@/server/model/errors';
import { LIMITS } from '@/server/model/limits';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { SaveTemplateDialog } from '../templates/save-dialog';
import { Button, LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Input } from '../ui/field';
import { PageHeader } from '../ui/page-header';
import { PickButton } from './drop-zone';
import { type Earlier, FromEarlier } from './from-earlier';
import { type Imported, importJob } from './import-job';
import { ImportNotice } from './import-notice';
import { Inputs } from './inputs';
import { AdvancedFields } from './job-fields';
import { JOB_FORM } from './job-form';
import { MainFields } from './main-fields';
import type { PickedFile } from './picked-files';
import { Preview } from './preview';
import { SubmitFrame } from './submit-frame';
import { useSubmitting } from './submitting';
import { useAttachments } from './use-attachments';
import { WorkField } from './work-field';

export function SubmitPage(): ReactNode {
  return <FromEarlier form={SubmitForm} />;
}

function SubmitForm({ from, start, stored }: Earlier): ReactNode {
  const form = useForm(JOB_FORM, start);

  const [imported, setImported] = useState<Imported | Error>();
  const [named, setNamed] = useState<string[]>([]);
  const attachments = useAttachments(stored, named);
  const [isSaving, setSaving] = useState(false);
  const { idempotencyKey, onSuccess } = useSubmitting();
  const submit = useMutation(api.jobs.submit.mutationOptions({ onSuccess }));

  const { names, inputs, obstacle } = attachments;
  const job = { ...form.input, inputs: names };

  function readText(text: string, name?: string): boolean {
    try {
      const result = importJob(text, name);
      const { inputs: wanted = [], ...read } = result.job;
      form.load(read);
      setNamed([wanted].flat().map(String));
      setImported(result);
      return true;
    } catch (error) {
      setImported(new Error(messageOf(error)));
      return false;
    }
  }

  async function readFile([picked]: PickedFile[]): Promise<void> {
    if (!picked) return;
    if (picked.file.size > LIMITS.documentBytes)
      setImported(new Error(`${picked.path} is too large for a script. Add it as an input file.`));
    else readText(await picked.file.text(), picked.path);
  }

  return (
    <>
      <PageHeader
        title="Submit a job"
        description={from ? `Filled in from job ${from}` : 'Only the script is required'}
      >
        <PickButton picks="file" icon={FileUp} onFiles={readFile}>
          Open a script or job.yaml
        </PickButton>
        <Button icon={Save} disabled={Boolean(obstacle)} onClick={() => setSaving(form.check())}>
          Save as a template
        </Button>
        <LinkButton href="/new-workflow" icon={Workflow}>
          Submit a workflow
        </LinkButton>
      </PageHeader>
      <SubmitFrame
        action="Submit job"
        mutation={submit}
        obstacle={obstacle}
        onSubmit={() => form.check() && submit.mutate({ job, inputs, idempotencyKey })}
        previewTitle="Where it would run"
        preview={<Preview job={form.input} />}
      >
        {imported && <ImportNotice imported={imported} />}
        <Card>
          <Input label="Name" placeholder="fit-spectra" {...form.field('name')} />
          <WorkField form={form} onText={readText} onFiles={readFile} />
          <MainFields form={form}>
            <Inputs attachments={attachments} onDismiss={(name) => setNamed(named.filter((other) => other !== name))} />
          </MainFields>
        </Card>
        <Card flush>
          <AdvancedFields form={form} />
        </Card>
      </SubmitFrame>
      {isSaving && <SaveTemplateDialog {...{ job, inputs }} onClose={() => setSaving(false)} />}
    </>
  );
}
