import { skipToken, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { JobFile } from '@/server/model/job-file';
import { type BatchKind, KIND_LABELS } from '@/server/model/kinds';
import { api } from '../api';
import { ExpressionEditor } from '../expressions/editor';
import type { Form } from '../form/use-form';
import { takesComputing, useResourceNames } from '../registry/use-resource-names';
import { Checkbox, FieldRow, Input, Select, TextArea } from '../ui/field';
import { Fold } from '../ui/fold';
import { CheckpointFields } from './checkpoint-fields';
import { SharingFields } from './sharing-fields';

export function AdvancedFields({ form }: { form: Form<JobFile> }): ReactNode {
  const { field, checkbox, uses } = form;
  const chosen = field('resource').value;
  const resources = useResourceNames(chosen, (resource) => resource.usable && takesComputing(resource));
  const partitions = useQuery(api.resources.get.queryOptions(chosen ? { name: chosen } : skipToken)).data?.partitions;
  const origin = form.input.origin?.kind as BatchKind | undefined;
  return (
    <>
      <Fold
        title="Arrays and retries"
        summary="Sweeps, order, second tries"
        reveal={uses('array', 'sweep', 'after', 'retries', 'rerun', 'escalate')}
      >
        <FieldRow>
          <Input
            label="Array"
            placeholder="1-100"
            hint="The index is in GRIDBROKER_INDEX. 1-100%5 runs five at a time."
            {...field('array')}
          />
          <Input label="After" placeholder="41, 42" hint="Jobs that must succeed first" {...field('after')} />
        </FieldRow>
        <TextArea
          label="Sweep"
          placeholder={'BAND=g, r, i\nSEED=1..10'}
          hint="A variable and its values on each line. There is a job for each combination."
          {...field('sweep')}
        />
        <FieldRow>
          <Input label="Retries" placeholder="0" hint="After a failure" {...field('retries')} />
          <Input label="Grow memory by" placeholder="2x" hint="After running out of it" {...field('escalate.memory')} />
          <Input label="Grow time by" placeholder="1.5x" hint="After running out of it" {...field('escalate.time')} />
        </FieldRow>
        <Select
          label="Run again from the start"
          choices={[
            ['', 'After pre-emption by a resource, or node failure'],
            ['true', 'Also to make way for a rule or a more urgent job'],
            ['false', 'Never: it must not start twice'],
          ]}
          {...field('rerun')}
        />
      </Fold>

      <CheckpointFields form={form} />

      <Fold
        title="Parallel and hardware"
        summary="Nodes, MPI, GPUs, disk"
        reveal={uses('nodes', 'ranks', 'mpi', 'gpus', 'memoryPerCpu', 'disk', 'hardware')}
      >
        <FieldRow>
          <Input label="Nodes" placeholder="1" hint="The cpus spread over them" {...field('nodes')} />
          <Input label="Ranks" hint="Processes that share the cpus" {...field('ranks')} />
          <Input label="Memory per cpu" placeholder="2G" hint="Instead of per node" {...field('memoryPerCpu')} />
        </FieldRow>
        <Checkbox label="Start with MPI" hint="One copy of the command for each rank" {...checkbox('mpi')} />
        <FieldRow>
          <Input label="GPUs" placeholder="a100:2" hint="Per node" {...field('gpus')} />
          <Input label="Disk" placeholder="50G" hint="Scratch space" {...field('disk')} />
          <Input
            label="Special hardware"
            placeholder="fpga:1"
            hint="As a resource declares it"
            {...field('hardware')}
          />
        </FieldRow>
      </Fold>

      <Fold
        title="Software and data"
        summary="Variables, modules, containers, existing directories"
        reveal={uses('env', 'modules', 'image', 'setup', 'workdir', 'needs')}
      >
        <TextArea label="Variables" placeholder="BAND=r" hint="NAME=value, one on each line" {...field('env')} />
        <FieldRow>
          <Input
            label="Modules"
            placeholder="gcc/13.2, python"
            hint="Only resources that have them match"
            {...field('modules')}
          />
          <Input
            label="Apptainer image"
            placeholder="docker://python:3.12"
            hint="A path on the resource, or an address"
            {...field('image')}
          />
        </FieldRow>
        <TextArea
          label="Setup"
          placeholder="source ~/venv/bin/activate"
          hint="Shell lines that run first"
          {...field('setup')}
        />
        <Input
          mono
          label="Run in an existing directory"
          placeholder="/scratch/ada/survey"
          hint="Outputs stay there, and nothing in it is deleted"
          {...field('workdir')}
        />
        <TextArea
          label="Paths that must exist"
          placeholder="/scratch/ada/catalogue"
          hint="On the resource, one on each line"
          {...field('needs')}
        />
      </Fold>

      <Fold
        title="Placement"
        summary="Resource, partition, allocation, requirements"
        reveal={uses('resource', 'partition', 'account', 'qos', 'requirements', 'rank')}
      >
        <FieldRow>
          <Select
            label="Resource"
            choices={[['', 'Wherever it finishes first'], ...resources.map((name) => [name, name] as const)]}
            {...field('resource')}
          />
          <Input
            label="Partition"
            placeholder="Any"
            suggestions={partitions?.map(({ name }) => name)}
            {...field('partition')}
          />
        </FieldRow>
        <FieldRow>
          <Input label="Allocation account" placeholder="The login's own" {...field('account')} />
          <Input label="QOS" {...field('qos')} />
        </FieldRow>
        <ExpressionEditor form={form} />
      </Fold>

      <SharingFields form={form} />

      {origin && (
        <Fold
          title={`From the ${KIND_LABELS[origin]} script`}
          summary="What has no counterpart elsewhere"
          reveal={uses('origin.directives', 'origin.programs')}
        >
          <TextArea
            label="Other directives"
            hint={`Kept only on ${KIND_LABELS[origin]} resources`}
            {...field('origin.directives')}
          />
          <Input
            label="Programs that it calls"
            hint="Only resources that have them match"
            {...field('origin.programs')}
          />
        </Fold>
      )}
    </>
  );
}
