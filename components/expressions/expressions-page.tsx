'use client';
import type { ReactNode } from 'react';
import type { JobFile } from '@/server/model/job-file';
import { useForm } from '../form/use-form';
import { JOB_FORM } from '../submit/job-form';
import { Card } from '../ui/card';
import { FieldRow, Input } from '../ui/field';
import { Fold } from '../ui/fold';
import { PageHeader } from '../ui/page-header';
import { ExpressionEditor } from './editor';

export function ExpressionsPage(): ReactNode {
  const form = useForm<unknown, JobFile>(JOB_FORM, { script: 'true' });
  return (
    <>
      <PageHeader title="Try an expression" description="Which of the targets that you may use it would choose" />
      <Card>
        <ExpressionEditor form={form} isAlwaysShown />
      </Card>
      <Card flush>
        <Fold title="The job" summary="What the expressions read as RequestCpus, RequestMemory and so on">
          <FieldRow>
            <Input label="Cpus" placeholder="1" {...form.field('cpus')} />
            <Input label="Memory" placeholder="8G" {...form.field('memory')} />
            <Input label="Time" placeholder="2h" {...form.field('time')} />
            <Input label="GPUs" placeholder="a100:2" {...form.field('gpus')} />
          </FieldRow>
        </Fold>
      </Card>
    </>
  );
}
