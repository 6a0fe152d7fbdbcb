import { Ban, Check, CircleDashed, Clock, Hourglass, type LucideIcon, Pause, Play, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { JOB_STATES, type JobState, type ResourceState } from '@/server/model/states';
import { Badge, DotBadge, type Tone } from './badge';

export const JOB_LOOKS: Record<
  JobState,
  { label: string; meaning: string; tone: Tone; icon: LucideIcon; fill: string }
> = {
  waiting: { label: 'Waiting', meaning: 'Waits for other jobs', tone: 'neutral', icon: Hourglass, fill: 'bg-edge' },
  queued: { label: 'Queued', meaning: 'Waits in the broker', tone: 'neutral', icon: CircleDashed, fill: 'bg-edge' },
  held: { label: 'Held', meaning: 'Waits to be released', tone: 'paused', icon: Pause, fill: 'bg-paused' },
  pending: { label: 'Pending', meaning: 'Waits at a resource', tone: 'warn', icon: Clock, fill: 'bg-bar-waiting' },
  running: { label: 'Running', meaning: 'Runs at a resource', tone: 'active', icon: Play, fill: 'bg-bar-active' },
  suspended: { label: 'Suspended', meaning: 'Frozen in its place', tone: 'paused', icon: Pause, fill: 'bg-paused' },
  succeeded: {
    label: 'Succeeded',
    meaning: 'Ended well; its outputs are stored',
    tone: 'good',
    icon: Check,
    fill: 'bg-bar-good',
  },
  failed: { label: 'Failed', meaning: 'Ended with a fault', tone: 'bad', icon: X, fill: 'bg-bar-bad' },
  cancelled: { label: 'Cancelled', meaning: 'Was called off', tone: 'neutral', icon: Ban, fill: 'bg-bar-neutral' },
};

export function StateBadge({ state }: { state: JobState }): ReactNode {
  const { label, meaning, tone, icon } = JOB_LOOKS[state];
  return (
    <Badge tone={tone} icon={icon} title={meaning}>
      {label}
    </Badge>
  );
}

/** An array's jobs by state, filling from the left as they end. */
export function StateBar({ counts }: { counts: Partial<Record<JobState, number>> }): ReactNode {
  const states = JOB_STATES.filter((state) => counts[state]).reverse();
  const label = states.map((state) => `${counts[state]} ${state}`).join(', ');
  return (
    <div
      role="img"
      aria-label={label}
      title={label}
      className="flex h-1.5 min-w-16 gap-px overflow-hidden rounded-full"
    >
      {states.map((state) => (
        <div key={state} className={`min-w-0.5 ${JOB_LOOKS[state].fill}`} style={{ flex: counts[state] }} />
      ))}
    </div>
  );
}

const RESOURCE_LOOKS: Record<ResourceState, [label: string, tone: Tone]> = {
  ready: ['Ready', 'good'],
  connecting: ['Connecting', 'active'],
  stale: ['Not answering', 'warn'],
  needsLogin: ['Needs login', 'warn'],
  refused: ['Login refused', 'bad'],
  hostKey: ['Host key unconfirmed', 'bad'],
  drained: ['Drained', 'paused'],
  noLogin: ['No login', 'neutral'],
};

export function ResourceBadge({ state }: { state: ResourceState }): ReactNode {
  const [label, tone] = RESOURCE_LOOKS[state];
  return <DotBadge tone={tone}>{label}</DotBadge>;
}
