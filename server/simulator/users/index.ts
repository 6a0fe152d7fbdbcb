// Users who react to the scheduler, as a workload for the simulator.
import TinyQueue from 'tinyqueue';
import { seeded } from '../../broker/planning/random';
import { invalid } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import type { TraceJob, Workload } from '../types';
import type { UserModel } from './fit';
import { type Progress, type Submission, User } from './user';

export { fitUsers, type UserModel } from './fit';

/** MurmurHash3's finaliser: the generator would give neighbouring seeds similar first numbers. */
function scrambled(seed: number): number {
  let bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16) || 1;
}

/** Each user draws from a stream of their own, so one seed starts every policy with the same people. */
export function reactingUsers(model: UserModel, seed: number): Workload {
  const due = new TinyQueue<Submission & { user: User }>([], (a, b) => a.at - b.at);
  const idle = new Set<User>();
  const unfinished = new Map<TraceJob, { user: User; progress: Progress }>();
  let count = 0;

  function ask(user: User, now: number): void {
    const submission = user.next(now);
    if (submission) due.push({ ...submission, user });
    else idle.add(user);
  }
  for (const [at, habits] of model.users.entries())
    ask(new User(model, habits, seeded(scrambled(scrambled(seed) + at))), 0);

  return {
    nextAt: () => due.peek()?.at ?? Infinity,
    take() {
      const { at, job: logged, user, progress } = due.pop() as Submission & { user: User };
      if (++count > LIMITS.traceJobs) {
        throw invalid('', `the users submit more than ${LIMITS.traceJobs} jobs`);
      }
      const job = { ...logged, id: count, submit: at };
      unfinished.set(job, { user, progress });
      ask(user, at);
      return job;
    },
    ended(job, at) {
      const { user, progress } = unfinished.get(job) as { user: User; progress: Progress };
      unfinished.delete(job);
      Object.assign(progress, { unfinished: progress.unfinished - 1, end: at, response: at - job.submit });
      if (idle.delete(user)) ask(user, at);
    },
  };
}
