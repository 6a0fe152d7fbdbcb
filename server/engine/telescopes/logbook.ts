// An observation's attempt on record: its start, its log, each frame as it comes, and its end.
import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { exactMoment } from '../../model/calendar';
import { type Observation, windowsOf, withoutFirst } from '../../model/observation';
import type { LogStream, Outcome } from '../../model/states';
import { counted } from '../../model/units';
import { type AttemptRecord, type JobRecord, type LaunchRecord, type Progress, workOf } from '../../store/records';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import type { Context } from '../context';
import { demandOf } from '../queue';

export const observationOf = (job: JobRecord): Observation => workOf(job).spec.observe as Observation;

/** What is left of the job's visit, with that visit's windows. */
export function remainderOf(job: JobRecord): Observation {
  const { frames = [], since = Date.now() } = job.progress;
  const observation = observationOf(job);
  const windows = windowsOf(observation, job.index ?? 1, since);
  return { ...withoutFirst(observation, frames.length), windows, repeat: undefined };
}

export function successOf({ job, launch }: AttemptRecord): Outcome {
  const frames = counted(job.progress.frames?.length ?? 0, 'frame');
  return { cause: 'success', message: `Observed at ${launch.resource}: ${frames}.` };
}

export class Logbook {
  private readonly logs = new WeakMap<AttemptRecord, string>();

  constructor(
    private readonly context: Context,
    private readonly couldRun: (job: JobRecord, progress: Progress) => boolean,
  ) {}

  /** `documents` are what the telescope is to be sent. */
  begin(job: JobRecord, login: RegisteredLogin, documents: (token: string) => Record<string, string>): AttemptRecord {
    const { name } = login.resource;
    const launch: LaunchRecord = {
      ...{ token: randomBytes(8).toString('hex'), loginId: login.id, resource: name, partition: name },
      ...{ submission: job.submission.id, spec: demandOf(job, job.progress).spec, jobs: [{ id: job.id }] },
      ...{ workdir: '', inputs: [], settings: {} },
    };
    const attempt = this.context.attempts.record(launch, documents(launch.token), [job])[0] as AttemptRecord;
    // A job's files are those of its latest attempt.
    for (const frame of job.progress.frames ?? []) this.context.journal.file(attempt, 'output', frame);
    return attempt;
  }

  write(attempt: AttemptRecord, line: string): void {
    const time = exactMoment(Math.floor(Date.now() / 1000) * 1000);
    this.logs.set(attempt, `${this.logs.get(attempt) ?? ''}${time} ${line}\n`);
  }

  read(attempt: AttemptRecord, stream: LogStream, offset: number, length: number): { base64: string; size: number } {
    const log = Buffer.from((stream === 'stdout' && this.logs.get(attempt)) || '');
    return { base64: log.subarray(offset).subarray(0, length).toString('base64'), size: log.length };
  }

  /** `label` tells the frame from the job's others. Task and visit tell it from those of a workflow's other jobs. */
  private pathOf({ task, index }: JobRecord, label: string): string {
    return [task ?? 'frame', index, label.replace(/[^\w.+-]+/g, '_')].filter(Boolean).join('-');
  }

  async keep(attempt: AttemptRecord, label: string, content: Readable, source?: string): Promise<void> {
    const { files, journal, attempts } = this.context;
    const { job } = attempt;
    const frame = { ...(await files.save(content)), path: this.pathOf(job, label), executable: false };
    if (!attempts.isAtResource(attempt)) return;
    job.progress.frames = [...(job.progress.frames ?? []), { ...frame, source }];
    journal.file(attempt, 'output', frame);
    journal.job(job);
    this.write(attempt, `Stored ${frame.path}.`);
  }

  async end(attempt: AttemptRecord, outcome: Outcome): Promise<void> {
    const { files, journal, attempts } = this.context;
    this.write(attempt, outcome.message);
    // A full disk costs the log, and must not keep the telescope from being closed.
    const [log] = await Promise.allSettled([files.save(Readable.from([Buffer.from(this.logs.get(attempt) ?? '')]))]);
    if (!attempts.isAtResource(attempt)) return;
    if (log.status === 'fulfilled') journal.file(attempt, 'log', { ...log.value, path: 'stdout', executable: false });
    this.close(attempt, outcome);
  }

  /** Ends it at once, without a log. With every frame in, it has succeeded, whatever came after the last. */
  close(attempt: AttemptRecord, outcome: Outcome): void {
    const { job } = attempt;
    attempt.outputs = job.progress.frames?.map(({ source, ...file }) => file);
    const isWhole = !remainderOf(job).exposures.length;
    this.context.attempts.drop(attempt, isWhole ? successOf(attempt) : outcome, (progress) =>
      this.couldRun(job, progress),
    );
  }
}
