// Carries out stored commands in order. Each is deleted in the commit that holds its effects.

import type { Command } from '../model/commands';
import { type Overrides, overlay } from '../model/job';
import { groupBy } from '../model/lists';
import { isFinal, type Outcome } from '../model/states';
import { counted } from '../model/units';
import { loadCommands, loadJobs, loadSubmissions } from '../store/live';
import type { JobRecord } from '../store/records';
import type { Context } from './context';
import { intervene } from './interventions';
import { reorder } from './sharing';
import type { Stations } from './stations';

/** A task that never ran, since another failed, needs no more memory or time. */
const isStranded = ({ task, cause }: JobRecord): boolean => task !== undefined && cause === 'predecessor';

export class Inbox {
  /** Carried out, though perhaps not yet deleted. */
  private done = new Set<number>();

  constructor(
    private readonly context: Context,
    private readonly stations: Stations,
  ) {}

  async process(): Promise<void> {
    const commands = await loadCommands(this.context.db);
    const fresh = commands.filter(({ id }) => !this.done.has(id));
    this.done = new Set(commands.map(({ id }) => id));
    // Submissions that came together are read together, and the broker then decides once for them all.
    const submitted = fresh.flatMap(({ command }) => (command.kind === 'admit' ? command.submission : []));
    const jobs = groupBy(await loadSubmissions(this.context.db, submitted), ({ submission }) => submission.id);
    for (const { id, command } of fresh) {
      if (command.kind === 'admit') this.admit(jobs.get(command.submission) ?? []);
      else (await this.prepare(command))();
      this.context.journal.commandDone(id);
    }
  }

  /** Does the reading, and returns the part that changes jobs, which must not be interrupted. */
  private async prepare(command: Exclude<Command, { kind: 'admit' }>): Promise<() => void> {
    const { db, journal, queue } = this.context;
    const live = (ids: string[]): JobRecord[] => [...new Set(ids)].flatMap((id) => queue.jobs.get(id) ?? []);
    switch (command.kind) {
      case 'cancel':
      case 'hold':
      case 'release':
        return () => {
          for (const job of live(command.jobs)) this[command.kind](job, command.by);
        };
      case 'suspend':
      case 'resume':
      case 'migrate':
        return () => intervene(this.context, command.kind, live(command.jobs), command.by);
      case 'alter':
      case 'top':
        return () => reorder(queue, live(command.jobs), command);
      case 'retry': {
        // What is in memory now knows of ends that the reading may miss.
        const known = new Map(queue.submissions);
        await journal.flush();
        const jobs = await loadJobs(db, command.jobs);
        for (const job of jobs) job.submission = known.get(job.submission.id) ?? job.submission;
        // A corrected file replaces what earlier retries changed.
        if (command.isCorrected) for (const job of jobs) job.progress = {};
        return () => {
          for (const job of jobs) this.retry(job, command.by, isStranded(job) ? undefined : command.overrides);
        };
      }
      case 'registry':
        await this.stations.reload();
        return () => this.reconnect(command.reconnect);
      case 'abandon':
        return () => this.abandon(command.resource, command.by);
    }
  }

  private admit(jobs: JobRecord[]): void {
    const { journal, queue } = this.context;
    const [first] = jobs;
    if (!first) return;
    for (const job of jobs) if (!queue.jobs.has(job.id) && !isFinal(job.state)) queue.adopt(job);
    const { id, spec, workflow } = first.submission;
    const whole = workflow ? 'a workflow' : spec.array && 'an array';
    const message = whole ? `Submitted as ${whole} of ${counted(jobs.length, 'job')}.` : 'Submitted.';
    journal.event(id, whole ? undefined : first.id, first.state, message, Date.now());
  }

  private cancel(job: JobRecord, by: string): void {
    const outcome: Outcome = { cause: 'cancelled', message: `Cancelled by ${by}.` };
    if (job.attempt) this.context.attempts.stop(job.attempt, outcome, false);
    else this.context.queue.end(job, outcome);
  }

  private hold(job: JobRecord, by: string): void {
    const isCancelled = job.progress.stop?.outcome.cause === 'cancelled';
    if (!['waiting', 'queued', 'pending'].includes(job.state) || isCancelled) return;
    job.progress.hold = true;
    job.reason = `Held by ${by}.`;
    this.context.queue.save(job, 'held', job.reason);
    if (job.attempt) this.context.attempts.emit('instructed', job.attempt);
  }

  private release(job: JobRecord, by: string): void {
    if (job.state !== 'held') return;
    const { queue, attempts } = this.context;
    const message = `Released by ${by}.`;
    job.progress.hold = undefined;
    job.reason = undefined;
    if (job.attempt) {
      queue.save(job, job.attempt.nativeId ? 'pending' : 'queued', message);
      attempts.emit('instructed', job.attempt);
    } else queue.requeue(job, message);
  }

  private retry(job: JobRecord, by: string, overrides: Overrides | undefined): void {
    const { queue, broker } = this.context;
    if (!isFinal(job.state) || queue.jobs.has(job.id)) return;
    if (overrides) job.progress.overrides = overlay(job.progress.overrides ?? {}, overrides);
    Object.assign(job, { cause: undefined, exitCode: undefined, endedAt: undefined });
    broker.apply({ kind: 'forget', submission: job.submission.id });
    queue.adopt(job);
    queue.requeue(job, `Retried by ${by}.`);
  }

  private reconnect(login: number | undefined): void {
    const connection = this.stations.connections().find((connection) => connection.login.id === login);
    // Its state tells how that went.
    if (connection?.isBlocked) void Promise.allSettled([connection.reconnect()]);
  }

  private abandon(resource: number, by: string): void {
    const { attempts } = this.context;
    const name = this.stations.resources.get(resource)?.name;
    for (const attempt of [...attempts.byId.values()].filter(({ launch }) => launch.resource === name)) {
      attempts.abandon(attempt, `${by} gave up on the jobs at ${name}.`);
    }
  }
}
