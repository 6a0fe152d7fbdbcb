import type { ReactNode } from 'react';
import { ADDED_KINDS, KIND_LABELS } from '@/server/model/kinds';
import { type ResourceFile, resourceFile } from '@/server/model/resource';
import { assignments, declaredHardware, lines, verbatim, words } from '../form/codecs';
import type { FormShape } from '../form/draft';
import type { Form } from '../form/use-form';
import { Checkbox, type Choices, FieldRow, Input, Select, TextArea } from '../ui/field';
import { Fold } from '../ui/fold';
import { PilotFields } from './pilots';

export const RESOURCE_FORM: FormShape<unknown, ResourceFile> = {
  schema: resourceFile,
  codecs: {
    setup: verbatim,
    'pilots.setup': verbatim,
    partitions: words,
    attributes: assignments,
    directives: lines,
    hardware: declaredHardware,
  },
};

const DISCOVERED = 'Discovered';
const PER: Choices = [
  ['', DISCOVERED],
  ['slot', 'Per slot'],
  ['job', 'Per job'],
];

export function IdentityFields({ form: { field }, isNew }: { form: Form<ResourceFile>; isNew: boolean }): ReactNode {
  return (
    <>
      <FieldRow>
        <Input
          label="Name"
          placeholder="orion"
          hint="Jobs refer to it by this name"
          disabled={!isNew}
          {...field('name')}
        />
        <Select
          label="Batch system"
          choices={ADDED_KINDS.map((kind) => [kind, KIND_LABELS[kind]])}
          disabled={!isNew}
          {...field('kind')}
        />
      </FieldRow>
      <Input label="Description" placeholder="The department's cluster" {...field('description')} />
    </>
  );
}

export function TuningFields({ form }: { form: Form<ResourceFile> }): ReactNode {
  const { field, uses } = form;
  const kind = field('kind').value;
  return (
    <>
      <Fold
        title="Scheduling"
        summary="Partitions, limits, speed"
        reveal={uses(
          'partitions',
          'speed',
          'allowance',
          'interval',
          'timeout',
          'maxJobs',
          'maxArraySize',
          'cpus',
          'memory',
        )}
      >
        {kind === 'local' ? (
          <FieldRow>
            <Input label="Cpus to offer" placeholder="All" {...field('cpus')} />
            <Input label="Memory to offer" placeholder="All" {...field('memory')} />
          </FieldRow>
        ) : (
          <Input label="Partitions to use" placeholder="All" {...field('partitions')} />
        )}
        <FieldRow>
          <Input label="Speed" placeholder="1" hint="At 2, a job takes half its time" {...field('speed')} />
          <Input label="Pending allowance" hint="Jobs kept waiting while it is busy" {...field('allowance')} />
          <Input label="Status interval" hint="Between queries, such as 30s" {...field('interval')} />
          <Input
            label="Command time-out"
            placeholder="2m"
            hint="For sbatch, qstat and the like"
            {...field('timeout')}
          />
        </FieldRow>
        <FieldRow>
          <Input label="Most jobs for a login" placeholder={DISCOVERED} {...field('maxJobs')} />
          <Input label="Largest array" placeholder={DISCOVERED} {...field('maxArraySize')} />
        </FieldRow>
      </Fold>
      {kind !== 'local' && <PilotFields form={form} />}
      <Fold
        title="Matching"
        summary="Attributes, requirements, special hardware"
        reveal={uses('attributes', 'requirements', 'hardware')}
      >
        <TextArea
          label="Attributes"
          placeholder="HasInfiniband=true"
          hint="NAME=value on each line, for jobs' requirements and rank"
          {...field('attributes')}
        />
        <TextArea
          rows={1}
          label="Requirements"
          placeholder="RequestCpus >= 16"
          hint="A ClassAd expression that a job must satisfy"
          {...field('requirements')}
        />
        <TextArea
          label="Special hardware"
          placeholder="fpga 2 --gres=fpga:{count}"
          hint="On each line a name, a count and, if needed, the directive that asks for it"
          {...field('hardware')}
        />
      </Fold>
      <Fold
        title="Site conventions"
        summary="Directives, attribute names, MPI"
        reveal={uses(
          'directives',
          'memoryAttribute',
          'memoryPer',
          'gpuAttribute',
          'gpuPer',
          'diskAttribute',
          'parallelEnvironment',
          'mpiEnvironment',
          'mpiLauncher',
          'sharedFilesystem',
        )}
      >
        <TextArea
          label="Extra directives"
          hint="Added to every job, one on each line, without #SBATCH or the like"
          {...field('directives')}
        />
        <FieldRow>
          <Input label="Memory attribute" placeholder={DISCOVERED} {...field('memoryAttribute')} />
          <Select label="Memory is counted" choices={PER} {...field('memoryPer')} />
          <Input label="Disk attribute" placeholder={DISCOVERED} {...field('diskAttribute')} />
        </FieldRow>
        <FieldRow>
          <Input label="GPU attribute" placeholder={DISCOVERED} {...field('gpuAttribute')} />
          <Select label="GPUs are counted" choices={PER} {...field('gpuPer')} />
          <Input label="MPI launcher" placeholder="mpirun -n {ranks}" {...field('mpiLauncher')} />
        </FieldRow>
        {kind === 'sge' && (
          <FieldRow>
            <Input label="Parallel environment, one node" placeholder={DISCOVERED} {...field('parallelEnvironment')} />
            <Input label="Parallel environment, several" placeholder={DISCOVERED} {...field('mpiEnvironment')} />
          </FieldRow>
        )}
        {kind === 'condor' && (
          <Checkbox label="The nodes see the work directory" {...form.checkbox('sharedFilesystem')} />
        )}
      </Fold>
    </>
  );
}

export function KnownHostsField({ form: { field } }: { form: Form<ResourceFile> }): ReactNode {
  return (
    <Input
      mono
      label="Known hosts file on the server"
      hint="Without one, you confirm the host key here"
      {...field('ssh.knownHostsFile')}
    />
  );
}

interface ConnectionProps {
  form: Form<ResourceFile>;
  overSsh: boolean;
  /** Further fields about the host. */
  children?: ReactNode;
}

export function ConnectionFields({ form: { field }, overSsh, children }: ConnectionProps): ReactNode {
  return (
    <>
      {overSsh && (
        <>
          <div className="grid grid-cols-[3fr_1fr] gap-4">
            <Input label="Host" placeholder="login.example.org" required {...field('ssh.host')} />
            <Input label="Port" placeholder="22" inputMode="numeric" {...field('ssh.port')} />
          </div>
          {children}
        </>
      )}
      <TextArea
        label="Setup"
        placeholder="module load slurm"
        hint="Shell lines that run before the scheduler's commands"
        {...field('setup')}
      />
    </>
  );
}
