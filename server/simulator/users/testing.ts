import { pick, seeded } from '../../broker/planning/random';
import { HOUR, WEEK } from '../analysis/rhythm';
import type { Trace, TraceJob } from '../types';

const DAY = 24 * HOUR;
/** Monday 2 March 2026, 00:00 in Berlin. The clocks go forward four weeks later. */
const START = 1_772_406_000;

/** A generated log of people who work from 08:00 to 18:00 on weekdays, and mostly wait for one job before the next. */
export function officeTrace(seed: number, weeks = 8): Trace {
  const random = seeded(seed);
  const jobs: Omit<TraceJob, 'id'>[] = [];
  for (let user = 1; user <= 12; user++) {
    for (let submit = 0; submit < weeks * WEEK; ) {
      const [day, hour] = [Math.floor(submit / DAY), (submit % DAY) / HOUR];
      if (day % 7 > 4 || hour < 8 || hour >= 18) {
        submit += Math.ceil(2 * HOUR * random());
        continue;
      }
      const run = Math.ceil(30 * 300 ** random());
      const loggedWait = Math.floor(600 * random());
      const estimate = Math.ceil(run * (1 + 4 * random()));
      jobs.push({ user, submit, width: pick([1, 2, 4, 8, 16], random), estimate, run, loggedRun: run, loggedWait });
      submit += random() < 0.2 ? 20 : Math.ceil((loggedWait + run) * (1 + random()) + 300 * random());
    }
  }
  return {
    processors: 64,
    startTime: START,
    timeZone: 'Europe/Berlin',
    skipped: [],
    jobs: jobs.sort((a, b) => a.submit - b.submit).map((job, at) => ({ ...job, id: at + 1 })),
  };
}
