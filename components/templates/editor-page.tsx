'use client';
import { skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { type ReactNode, useMemo, useState } from 'react';
import { z } from 'zod';
import { describeProblem, type Problem } from '@/server/model/errors';
import { problemsOf } from '@/server/model/fields';
import type { JobFile } from '@/server/model/job-file';
import { type TemplateDetail, type TemplateFile, templateFile } from '@/server/model/template';
import { api, ownPace } from '../api';
import { focusFirstProblem, useForm } from '../form/use-form';
import { Inputs } from '../submit/inputs';
import { AdvancedFields } from '../submit/job-fields';
import { JOB_FORM } from '../submit/job-form';
import { MainFields } from '../submit/main-fields';
import { useAttachments } from '../submit/use-attachments';
import { ActionForm } from '../ui/action-form';
import { useAddress } from '../ui/address';
import { Card } from '../ui/card';
import { Checkbox, Input, TextArea } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { Notice, toastError } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { type ParameterRow, ParameterRows, toParameters, toRow } from './parameter-rows';

export function TemplateEditorPage(): ReactNode {
  const [[edit], [copy]] = [useAddress('edit'), useAddress('copy')];
  const template = edit || copy;
  const options = { ...ownPace(false), gcTime: 0 };
  const earlier = useQuery(api.templates.get.queryOptions(template ? { template } : skipToken, options));
  if (!template) return <Editor />;
  return <Loaded query={earlier}>{(start) => <Editor key={start.id} start={start} isCopy={!edit} />}</Loaded>;
}

function problemsIn(file: TemplateFile): Problem[] {
  const { error } = templateFile.safeParse(file);
  return error ? problemsOf(error) : [];
}

/** Checks the job's fields as those of a template, where they may hold blanks. */
function jobSchema(parameters: TemplateFile['parameters']): z.ZodType<JobFile, JobFile> {
  return z.custom<JobFile>().superRefine((job, context) => {
    for (const { path, message } of problemsIn({ name: 'draft', parameters, job })) {
      if (path.startsWith('job.')) context.addIssue({ code: 'custom', path: [path.slice('job.'.length)], message });
    }
  });
}

function repeatedNames(rows: ParameterRow[]): Problem[] {
  return rows
    .map(({ name }) => name.trim())
    .filter((name, at, names) => names.indexOf(name) < at)
    .map((name) => ({ path: `parameters.${name}`, message: 'is there twice' }));
}

function Editor({ start, isCopy }: { start?: TemplateDetail; isCopy?: boolean }): ReactNode {
  const router = useRouter();
  const replaced = isCopy ? undefined : start;
  const [name, setName] = useState(start && isCopy ? `${start.name}-copy` : (start?.name ?? ''));
  const [description, setDescription] = useState(start?.description ?? '');
  const [rows, setRows] = useState(start?.parameters.map(toRow) ?? []);
  const [tried, setTried] = useState(false);
  const parameters = useMemo(() => toParameters(rows), [rows]);
  const shape = useMemo(() => ({ ...JOB_FORM, schema: jobSchema(parameters) }), [parameters]);
  const form = useForm(shape, { ...start?.job, inputs: undefined });
  const attachments = useAttachments(start?.inputs ?? []);
  const save = useMutation(
    api.templates.save.mutationOptions({ onSuccess: ({ id }) => router.push(`/templates/${id}`) }),
  );

  const { names, inputs, obstacle } = attachments;
  const job = { ...form.input, inputs: names };
  const file = { name, description: description.trim() || undefined, parameters, job };
  const problems = [...repeatedNames(rows), ...problemsIn(file)];
  const errorAt = (path: string, text: string): string | undefined =>
    text || tried ? problems.find((problem) => problem.path === path)?.message : undefined;
  const isCommand = Boolean(form.start.command);

  function onSubmit(value: (name: string) => string): void {
    setTried(true);
    if (obstacle) toastError({ message: obstacle });
    else if (!form.check() || problems.length) requestAnimationFrame(focusFirstProblem);
    else save.mutate({ file, inputs, shared: Boolean(value('shared')), replaces: replaced?.id, copies: start?.id });
  }

  return (
    <div className="max-w-4xl space-y-5">
      <PageHeader
        title={replaced ? `Edit ${replaced.name}` : 'New template'}
        description="A job whose parameters become a small form"
      />
      <ActionForm action="Save template" mutation={save} onBack={() => router.back()} onSubmit={onSubmit}>
        <Card>
          <div className="grid gap-4 sm:grid-cols-[1fr_2fr]">
            <Input
              label="Name"
              placeholder="fit-spectra"
              value={name}
              error={errorAt('name', name)}
              onChange={({ target }) => setName(target.value)}
            />
            <Input
              label="Description"
              value={description}
              error={errorAt('description', description)}
              onChange={({ target }) => setDescription(target.value)}
            />
          </div>
          <Checkbox
            name="shared"
            label="Share it"
            hint="Every user can then read and run it, with its variables and input files"
            defaultChecked={replaced?.shared}
          />
        </Card>
        <ParameterRows rows={rows} errorAt={errorAt} onChange={setRows} />
        <Card title="The job">
          <TextArea
            label={isCommand ? 'Command' : 'Script'}
            rows={6}
            placeholder={'python3 fit.py --band "$BAND"'}
            {...form.field(isCommand ? 'command' : 'script')}
            error={form.field('script').error ?? form.field('command').error}
          />
          <Input label="Name in the queue" placeholder={name || 'fit-{{TARGET}}'} {...form.field('name')} />
          <MainFields form={form}>
            <Inputs attachments={attachments} />
          </MainFields>
        </Card>
        <Card flush>
          <AdvancedFields form={form} />
        </Card>
        {tried && problems.length > 0 && (
          <Notice tone="bad" title="It cannot be saved yet">
            {problems.map(describeProblem).join('\n')}
          </Notice>
        )}
      </ActionForm>
    </div>
  );
}
