// This installation's own history as a trace in SWF.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { localTimeZone } from '../../model/calendar';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { largest } from '../../model/lists';
import { isOperator } from '../../model/rights';
import { counted } from '../../model/units';
import type { Viewer } from '../../model/views';
import { swfHeader, swfLine } from '../../simulator/swf';
import type { TraceJob } from '../../simulator/types';
import type { Period } from '../../store/accounting';
import type { Database } from '../../store/database';
import { cpusOf, type PastRun, pastRuns } from '../../store/past-runs';

const LINES_PER_CHUNK = 5000;

const END_OF_TIME = Date.UTC(9999, 0);
const time = field.wholeNumber(0, END_OF_TIME);
/** In which the jobs ended, in epoch milliseconds. */
export const historyPeriod = field.fields({ from: time.default(0), to: time.default(END_OF_TIME) });

const seconds = (milliseconds: number): number => Math.round(milliseconds / 1000);
const lengthOf = ({ startedAt, endedAt }: PastRun): number => Math.max(1, seconds(endedAt - startedAt));

/** As in accounting, only operators see the attempts of others. Users appear as numbers. */
export async function historySwf(db: Database, viewer: Viewer, period: Period): Promise<AsyncIterable<Uint8Array>> {
  const runs: PastRun[] = [];
  for await (const page of pastRuns(db, period, isOperator(viewer) ? undefined : viewer.id)) {
    if (runs.push(...page) > LIMITS.simulationJobs) {
      throw invalid('from', `more than ${counted(LIMITS.simulationJobs, 'job')} ran since then: choose a later date`);
    }
  }
  const [first] = runs.sort((a, b) => a.queuedAt - b.queuedAt);
  if (!first) throw invalid('', 'No job that you may see has run to its end in this period.');

  const processors = Math.max(
    await cpusOf(db, new Set(runs.map(({ resource }) => resource))),
    largest(runs, ({ cpus }) => cpus),
  );
  const startTime = seconds(first.queuedAt);
  // A job's own run time in place of a missing request would tell policies what they must not know.
  const longest = largest(runs, lengthOf);
  const users = new Map<string, number>();

  function jobOf(run: PastRun, id: number): Omit<TraceJob, 'run'> {
    const user = users.get(run.ownerId) ?? users.size + 1;
    users.set(run.ownerId, user);
    return {
      id,
      user,
      submit: seconds(run.queuedAt) - startTime,
      width: run.cpus,
      estimate: run.timeSeconds ?? longest,
      loggedWait: Math.max(0, seconds(run.startedAt) - seconds(run.queuedAt)),
      loggedRun: lengthOf(run),
    };
  }

  return (async function* () {
    yield Buffer.from(swfHeader({ processors, startTime, timeZone: localTimeZone() }, runs.length));
    for (let done = 0; done < runs.length; done += LINES_PER_CHUNK) {
      const chunk = runs.slice(done, done + LINES_PER_CHUNK);
      yield Buffer.from(chunk.map((run, at) => swfLine(jobOf(run, done + at + 1))).join(''));
      await nextTurn();
    }
  })();
}
