import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { JobState } from '@/server/model/states';
import { api } from '../api';
import { countIn } from './counts';

export const STATE_GROUPS: Record<string, { label: string; meaning: string; states: JobState[] }> = {
  broker: { label: 'In the broker', meaning: 'Queued, or waiting for other jobs', states: ['queued', 'waiting'] },
  pending: { label: 'Pending', meaning: 'Waiting at a resource', states: ['pending'] },
  running: { label: 'Running', meaning: 'At work on a resource', states: ['running'] },
  paused: { label: 'Paused', meaning: 'Held or suspended', states: ['held', 'suspended'] },
};

export const queueAddress = (state: string, mine: boolean): string =>
  `/queue?state=${state}${mine ? '&mine=true' : ''}`;

const TILE = 'rounded-lg border bg-surface px-4 py-3 text-left hover:border-edge aria-pressed:border-accent';

interface TallyProps {
  mine: boolean;
  /** With these, a tile filters the page that it is on. Without, it leads to the queue. */
  chosen?: string;
  onChoose?(group: string): void;
}

/** The jobs that have not ended, counted by where they stand. */
export function Tally({ mine, chosen, onChoose }: TallyProps): ReactNode {
  const counts = useQuery(api.jobs.counts.queryOptions({ mine })).data;
  return (
    <div className="grid grid-cols-2 gap-3 md:grid-cols-4">
      {Object.entries(STATE_GROUPS).map(([key, { label, meaning, states }]) => {
        const content = (
          <>
            <span className="flex items-baseline justify-between gap-2 font-medium">
              {label}
              <span className="text-2xl font-semibold tabular-nums">
                {counts ? countIn([{ counts }], states).toLocaleString('en') : '–'}
              </span>
            </span>
            <span className="text-xs text-muted max-sm:hidden">{meaning}</span>
          </>
        );
        return onChoose ? (
          <button
            key={key}
            type="button"
            aria-pressed={chosen === key}
            onClick={() => onChoose(chosen === key ? '' : key)}
            className={TILE}
          >
            {content}
          </button>
        ) : (
          <Link key={key} href={queueAddress(key, mine)} className={TILE}>
            {content}
          </Link>
        );
      })}
    </div>
  );
}
