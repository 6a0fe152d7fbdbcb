// Brings back the logs and outputs of one login's attempts. A failed transfer is tried again, never the job.
import { messageOf } from '../model/errors';
import { taskDirectory } from '../model/launch';
import { groupBy } from '../model/lists';
import type { Outcome } from '../model/states';
import { type Collected, isWhollyStored, type Site } from '../sites/site';
import { type AttemptRecord, taskIn, workOf } from '../store/records';
import { taskOf } from './attempts';
import { keepCheckpoint } from './checkpoints';
import type { Connection } from './connection';
import type { Context } from './context';
import { withLeftovers } from './leftovers';
import { backOff, Loop } from './loop';
import { requireOutputs } from './verdict';

const TASKS_PER_TRANSFER = 200;
/** One long transfer does not hold up the others. */
const TRANSFERS = 2;
/** A shared file system may show an output some seconds after the exit mark. */
const LOOKS_FOR_MISSING = 4;
/** A shorter outage does not cost a cancelled job its logs. */
const PATIENCE_MILLISECONDS = 5 * 60_000;

interface Tries {
  failures: number;
  failingSince?: number;
  looks: number;
  dueAt: number;
}

export class Collector {
  private readonly loop = new Loop(() => this.step());
  private readonly tries = new WeakMap<AttemptRecord, Tries>();
  private readonly transfers = new Set<Promise<void>>();

  constructor(
    private readonly connection: Connection,
    private readonly context: Context,
  ) {}

  wake(): void {
    void this.loop.wake();
  }

  async stop(): Promise<void> {
    await Promise.all([this.loop.stop(), ...this.transfers]);
  }

  private triesOf(attempt: AttemptRecord): Tries {
    const tries = this.tries.get(attempt) ?? { failures: 0, looks: 0, dueAt: 0 };
    this.tries.set(attempt, tries);
    return tries;
  }

  private step(): number | undefined {
    if (this.connection.isBlocked) return undefined;
    const now = Date.now();
    const waiting = this.context.attempts.at(this.connection.login.id).filter(({ phase }) => phase === 'collecting');
    const due = waiting.filter((attempt) => this.triesOf(attempt).dueAt <= now);
    // After a second failure an attempt travels alone, so that one unreadable file holds back no other job.
    const groups = groupBy(due, (attempt) => (this.triesOf(attempt).failures > 1 ? attempt : workOf(attempt.job)));
    for (const group of [...groups.values()].slice(0, TRANSFERS - this.transfers.size)) {
      const transfer = this.collect(group.slice(0, TASKS_PER_TRANSFER)).then(() => {
        this.transfers.delete(transfer);
        this.wake();
      });
      this.transfers.add(transfer);
    }
    const later = waiting.map((attempt) => this.triesOf(attempt).dueAt).filter((at) => at > now && at < Infinity);
    return later.length ? later.reduce((a, b) => Math.min(a, b)) : undefined;
  }

  private async collect(group: AttemptRecord[]): Promise<void> {
    const { attempts, files } = this.context;
    const { spec, inputs } = (group[0] as AttemptRecord).launch;
    const patterns = spec.workdir ? [] : spec.outputs;
    for (const attempt of group) this.triesOf(attempt).dueAt = Infinity;
    const [reply] = await Promise.allSettled([
      this.connection.call(async (site) => {
        for (const attempt of group) await this.fetchCheckpoint(site, attempt);
        return site.collect(group.map(taskOf), patterns, files, inputs);
      }),
    ]);
    if (reply.status === 'fulfilled') await this.keep(group, reply.value);
    for (const attempt of group.filter(({ id }) => attempts.byId.has(id))) {
      if (reply.status === 'fulfilled') this.store(attempt, reply.value.get(attempt.id));
      else this.postpone(attempt, messageOf(reply.reason));
    }
  }

  private async fetchCheckpoint(site: Site, attempt: AttemptRecord): Promise<void> {
    const { attempts, files } = this.context;
    const cause = attempt.outcome?.cause;
    if (!attempt.launch.spec.checkpoint || cause === 'success') return;
    const archive = await site.fetchCheckpoint(taskOf(attempt), files);
    if (!archive && cause === 'checkpointed') throw new Error('its checkpoint is not there');
    if (archive && attempts.byId.has(attempt.id)) keepCheckpoint(this.context, attempt, archive);
  }

  /** For a task's successors at this resource. If it fails, they are sent the stored copy. */
  private async keep(group: AttemptRecord[], collected: Map<string, Collected>): Promise<void> {
    const results = group
      .filter(({ job, outcome }) => outcome?.cause === 'success' && taskIn(job)?.hasSuccessors)
      .map((attempt) => ({ task: taskOf(attempt), outputs: collected.get(attempt.id)?.outputs ?? [] }))
      .filter(({ outputs }) => outputs.length);
    if (results.length) await Promise.allSettled([this.connection.call((site) => site.keep(results))]);
  }

  private postpone(attempt: AttemptRecord, reason: string): void {
    const tries = this.triesOf(attempt);
    const { stop } = attempt.job.progress;
    tries.dueAt = Date.now() + backOff(++tries.failures);
    tries.failingSince ??= Date.now();
    // A cancellation is the way to give up on results that cannot be fetched.
    if (stop?.outcome.cause === 'cancelled' && Date.now() - tries.failingSince >= PATIENCE_MILLISECONDS) {
      attempt.outcome = {
        ...stop.outcome,
        message: `${stop.outcome.message} Its results stay at the resource: ${reason}`,
      };
      this.context.attempts.close(attempt);
    } else this.context.attempts.note(attempt, `Its results could not be brought back yet: ${reason}`);
  }

  private store(attempt: AttemptRecord, collected: Collected | undefined): void {
    const { journal, attempts, files } = this.context;
    const tries = this.triesOf(attempt);
    const outcome = requireOutputs(attempt.outcome as Outcome, collected?.unmatched ?? []);
    const isMissing = outcome.cause === 'missingOutput';
    if (isMissing && ++tries.looks < LOOKS_FOR_MISSING) {
      tries.dueAt = Date.now() + backOff(tries.looks);
      return;
    }
    const directory = taskDirectory(taskOf(attempt));
    attempt.outcome = withLeftovers(outcome, collected ?? {}, directory, attempt.launch.resource, files.limits);
    for (const [path, log] of Object.entries(collected?.logs ?? {})) {
      journal.file(attempt, 'log', { ...log, path, executable: false });
    }
    for (const output of collected?.outputs ?? []) journal.file(attempt, 'output', output);
    attempt.outputs = collected?.outputs;
    // A missing output may yet show.
    const keepAllBut = collected?.leftovers?.spare ?? (isMissing ? [] : undefined);
    if (!collected || isWhollyStored(collected)) attempt.stored = { keepAllBut };
    attempts.close(attempt);
  }
}
