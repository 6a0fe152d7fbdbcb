import { submissionOf } from '@/server/model/ids';
import type { Cause } from '@/server/model/states';
import type { Gantt } from '@/server/model/views';
import type { Bar, Shade } from './paint';

function shadeOf(cause: Cause | null, started: boolean): Shade {
  if (!cause) return started ? 'active' : 'waiting';
  if (cause === 'success') return 'good';
  return ['cancelled', 'withdrawn', 'checkpointed'].includes(cause) ? 'neutral' : 'bad';
}

export function barsOf({ from, resources, submissions, bars }: Gantt): Bar[] {
  const moment = (offset: number | null = null): number | null => (offset === null ? null : from + offset);
  return bars.job.map((job, at) => {
    const startedAt = moment(bars.started[at]);
    return {
      job,
      label: `${job} ${submissions[submissionOf(job)]?.name ?? ''}`,
      resource: resources[bars.resource[at] ?? 0] ?? '',
      createdAt: from + (bars.sent[at] ?? 0),
      startedAt,
      endedAt: moment(bars.ended[at]),
      shade: shadeOf(bars.cause[at] ?? null, startedAt !== null),
    };
  });
}
