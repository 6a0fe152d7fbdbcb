import type { ReactNode } from 'react';
import { isTelescope, KIND_LABELS } from '@/server/model/kinds';
import type { ResourceRow } from '@/server/model/views';
import { Card } from '../ui/card';
import { Meter } from '../ui/meter';
import { Ago } from '../ui/time';

export function whereabouts({ kind, host }: ResourceRow): string {
  if (host) return `${KIND_LABELS[kind]} at ${host}`;
  return kind === 'local' || isTelescope(kind) ? KIND_LABELS[kind] : `${KIND_LABELS[kind]} on this machine`;
}

export function Measured({ resource: { surveyedAt } }: { resource: ResourceRow }): ReactNode {
  return surveyedAt ? (
    <>
      Measured <Ago at={surveyedAt} />
    </>
  ) : (
    'Not measured yet'
  );
}

export function InUse({ noun, total, free }: { noun: string; total: number; free: number }): ReactNode {
  return (
    <div className="space-y-1">
      <p className="text-xs whitespace-nowrap text-muted tabular-nums">
        <span className="font-medium text-ink">{total - free}</span> of {total} {noun} in use
      </p>
      <Meter label={`${noun} in use`} value={total - free} max={total} />
    </div>
  );
}

export function LoadSummary({ resource: { load, liveAttempts } }: { resource: ResourceRow }): ReactNode {
  const figures = { 'Nodes up': load?.nodes, 'Pending there': load?.pendingJobs, 'Our jobs there': liveAttempts };
  return (
    <div className="space-y-4">
      {load && <InUse noun="cpus" total={load.cpus} free={load.freeCpus} />}
      {load && load.gpus > 0 && <InUse noun="GPUs" total={load.gpus} free={load.freeGpus} />}
      <dl className="grid grid-cols-3 gap-2">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label}>
            <dt className="text-xs text-muted">{label}</dt>
            <dd className="text-lg font-semibold tabular-nums">{figure?.toLocaleString('en') ?? '–'}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function LoadCard({ resource }: { resource: ResourceRow }): ReactNode {
  return (
    <Card
      title="Load"
      actions={
        <span className="text-xs text-muted">
          <Measured resource={resource} />
        </span>
      }
    >
      <LoadSummary resource={resource} />
    </Card>
  );
}
