import { Readable } from 'node:stream';
import { conditionsAt } from '../../broker/nights';
import { filterNamed, requestOf, telescopeOf } from '../../broker/observing';
import { framesOf } from '../../model/observation';
import type { ResourceConfig } from '../../model/resource';
import { DEFAULT_TELESCOPE } from '../../model/telescope';
import type { Observatory } from '../../sites/telescopes/indi/observatory';
import type { Orders } from '../../sites/telescopes/indi/visit';
import type { AttemptRecord } from '../../store/records';
import { observationOf, remainderOf } from './logbook';
import type { Office } from './station';

/** What is left of an attempt's job, as the telescope is to do it. */
export function ordersFor(
  attempt: AttemptRecord,
  resource: ResourceConfig,
  { instrument }: Observatory,
  { context, logbook }: Office,
  signal: AbortSignal,
): Orders {
  const { job } = attempt;
  const { flats, settle } = resource.telescope ?? DEFAULT_TELESCOPE;
  const request = requestOf(job.id, remainderOf(job), flats);
  const frames = framesOf(observationOf(job)).slice(job.progress.frames?.length);
  return {
    ...{ job: job.id, target: observationOf(job).target, settleSeconds: settle, signal },
    frames: frames.map((frame) => ({
      ...frame,
      filter: frame.filter && (filterNamed(instrument, frame.filter) ?? frame.filter),
    })),
    conditions: request.light === 'shut' ? undefined : conditionsAt(request, telescopeOf(resource, instrument, [])),
    until: request.windows.find(({ end }) => end > Date.now())?.end ?? 0,
    report(line) {
      logbook.write(attempt, line);
      context.attempts.note(attempt, line);
    },
    keep({ number, type }, image) {
      // By the name that was asked for, which is the same at every telescope.
      const { filter } = framesOf(observationOf(job))[number - 1] ?? {};
      const label = [String(number).padStart(3, '0'), type !== 'light' && type, filter].filter(Boolean).join('-');
      return logbook.keep(attempt, `${label}.fits`, Readable.from([image]));
    },
  };
}
