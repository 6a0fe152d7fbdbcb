import { useMutation } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { LIMITS } from '@/server/model/limits';
import { formatSize } from '@/server/model/units';
import { type StudyView, studyPlan } from '@/server/simulator/study';
import { POLICIES, type PolicyName } from '@/server/simulator/types';
import { client } from '../api';
import { DropZone, PickButton } from '../submit/drop-zone';
import type { PickedFile } from '../submit/picked-files';
import { upload } from '../submit/upload';
import { ActionForm } from '../ui/action-form';
import { DownloadLink } from '../ui/button';
import { Checkbox, FieldRow, Input } from '../ui/field';
import { Meter } from '../ui/meter';
import { Segmented } from '../ui/segmented';

const POLICY_HINTS: Record<PolicyName, string> = {
  balanced: 'Short waits, by predicted run times',
  easy: 'In order, with backfilling',
  fcfs: 'Strictly in order',
  milp: 'Optimises for acceptable waits; slow',
  tickets: 'Fair shares by past use',
  functional: 'Equal shares at each moment',
};

/** With an earlier study, it runs on the same trace. */
export function StudyForm({ earlier }: { earlier?: StudyView }): ReactNode {
  const router = useRouter();
  const plan = earlier?.plan ?? studyPlan.parse({});
  const [source, setSource] = useState<'file' | 'history'>('file');
  const [file, setFile] = useState<File>();
  const [sent, setSent] = useState(0);
  const onFiles = ([picked]: PickedFile[]): void => setFile(picked?.file);

  async function chosenTrace(): Promise<{ trace: StudyView['trace'] } | { history: object }> {
    if (earlier) return { trace: earlier.trace };
    if (source === 'history') return { history: {} };
    if (!file) throw new Error('Choose a trace first.');
    if (file.size > LIMITS.traceBytes) throw new Error(`${file.name} is larger than ${formatSize(LIMITS.traceBytes)}.`);
    const { hash } = await upload(file, setSent, new AbortController().signal);
    return { trace: { name: file.name.slice(-LIMITS.nameLength), hash } };
  }

  const start = useMutation({
    mutationFn: async (settings: object) => client.simulations.create.mutate({ ...settings, ...(await chosenTrace()) }),
    onSuccess: ({ id }) => router.push(`/simulations/${id}`),
  });

  return (
    <ActionForm
      action="Simulate"
      mutation={start}
      onSubmit={(value) =>
        start.mutate({
          policies: POLICIES.filter((policy) => value(policy)),
          seeds: value('seeds') || 0,
          processors: value('processors') || undefined,
          extraProcessors: value('extraProcessors') || 0,
        })
      }
    >
      {!earlier && (
        <Segmented
          label="Trace"
          value={source}
          onChange={setSource}
          choices={[
            ['file', 'A trace file'],
            ['history', 'Our own history'],
          ]}
        />
      )}
      {!earlier && source === 'file' && (
        <DropZone onFiles={onFiles} className="flex flex-wrap items-center gap-3 border border-dashed border-edge p-4">
          <PickButton picks="file" icon={Upload} onFiles={onFiles}>
            Choose a trace
          </PickButton>
          <p className="min-w-0 flex-1 basis-48 text-muted wrap-anywhere">
            {file
              ? `${file.name}, ${formatSize(file.size)}`
              : 'or drop it here: Standard Workload Format, plain or gzip'}
          </p>
          {file && start.isPending && <Meter label="Upload" value={sent} max={file.size} />}
        </DropZone>
      )}
      {source === 'history' && (
        <div className="flex flex-wrap items-center gap-3 rounded-md border p-4">
          <DownloadLink href="/api/history.swf" variant="plain">
            Download as SWF
          </DownloadLink>
          <p className="min-w-0 flex-1 basis-48 text-muted">
            The jobs that have run here, on one machine as large as their resources together. Only operators get the
            jobs of others.
          </p>
        </div>
      )}
      <fieldset>
        <legend className="mb-2 font-medium">Policies</legend>
        <div className="grid gap-3 sm:grid-cols-2 xl:grid-cols-3">
          {POLICIES.map((policy) => (
            <Checkbox
              key={policy}
              name={policy}
              label={policy}
              hint={POLICY_HINTS[policy]}
              defaultChecked={plan.policies.includes(policy)}
            />
          ))}
        </div>
      </fieldset>
      <FieldRow>
        <Input
          label="Runs with feedback"
          hint="Users react to their waits. More runs narrow the intervals."
          name="seeds"
          type="number"
          min={0}
          max={LIMITS.simulationSeeds}
          defaultValue={plan.seeds}
        />
        <Input
          label="What if we add cores"
          hint="Runs everything again with this many more."
          name="extraProcessors"
          type="number"
          min={0}
          max={LIMITS.cpus}
          placeholder="such as 64"
          defaultValue={plan.extraProcessors || undefined}
        />
        <Input
          label="Cores of the machine"
          name="processors"
          type="number"
          min={1}
          max={LIMITS.cpus}
          placeholder="as in the trace"
          defaultValue={plan.processors}
        />
      </FieldRow>
    </ActionForm>
  );
}
