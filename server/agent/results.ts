// Turns ended jobs into reports. A failed transfer is tried again, never the job.
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { INLINE_LOG_BYTES, MOST_OUTPUTS, type Report, type Uploaded } from '../model/agent';
import { messageOf } from '../model/errors';
import { taskDirectory } from '../model/launch';
import { groupBy } from '../model/lists';
import type { Marks } from '../model/native';
import type { Caps } from '../model/storage';
import { type Collected, isWhollyStored } from '../sites/site';
import { type Batch, type Job, tasksOf } from './job';
import type { Link } from './link';
import type { Workplace } from './workplace';

const UPLOADS_AT_ONCE = 8;
const LONGEST_PAUSE_MILLISECONDS = 30_000;
/** Of a file's name in a message. */
const SENT_CHARACTERS = 200;
const NOTHING: Collected = { logs: {}, outputs: [], unmatched: [] };

type Stored = Omit<Uploaded, 'receipt'>;

/** Sends long content as it is read. Short content is kept, since as a log it needs no call of its own. */
class Sender {
  private readonly short = new Map<string, Buffer>();
  private readonly sent = new Map<string, Promise<Uploaded>>();
  private readonly inTurn = pLimit(UPLOADS_AT_ONCE);

  constructor(
    private readonly link: Link,
    readonly limits: Caps | undefined,
  ) {}

  async save(content: Readable, size?: number): Promise<Stored> {
    let head = Buffer.alloc(0);
    for await (const chunk of content.iterator({ destroyOnReturn: false })) {
      head = Buffer.concat([head, chunk]);
      if (head.length > INLINE_LOG_BYTES) break;
    }
    if (head.length <= INLINE_LOG_BYTES) {
      const hash = createHash('sha256').update(head).digest('hex');
      this.short.set(hash, head);
      return { hash, size: head.length };
    }
    const file = await this.link.upload(Readable.from(chain(head, content), { objectMode: false }), size);
    this.sent.set(file.hash, Promise.resolve(file));
    return file;
  }

  file({ hash }: Stored): Promise<Uploaded> {
    const sent = this.sent.get(hash) ?? this.inTurn(() => this.link.upload(Readable.from([this.short.get(hash)])));
    this.sent.set(hash, sent);
    return sent;
  }

  async log(log: Stored | undefined): Promise<Report['logs']['stdout']> {
    const content = log && this.short.get(log.hash);
    return content ? { base64: content.toString('base64') } : log && this.file(log);
  }
}

async function* chain(head: Buffer, rest: Readable): AsyncGenerator<Buffer> {
  yield head;
  yield* rest;
}

export const bareReport = ({ task: { id }, startedAt, imposed }: Job): Report => ({
  id,
  startedAt,
  imposed,
  logs: {},
  outputs: [],
  unmatched: [],
});

export class Results {
  constructor(
    private readonly workplace: Workplace,
    private readonly link: Link,
    private readonly onReports: () => void,
    private readonly say: (text: string) => void,
  ) {}

  /** Jobs that want the same outputs are read together. After a failure each goes alone, and holds back no other. */
  async gather(jobs: Job[]): Promise<void> {
    const groups = groupBy(jobs, ({ batch }) => JSON.stringify([patternsOf(batch), batch.launch.inputs]));
    const gatherAlone = (group: Job[]): Promise<unknown> => Promise.all(group.map((job) => this.persist(job)));
    await Promise.all(Array.from(groups.values(), (group) => this.report(group).catch(() => gatherAlone(group))));
  }

  /** A cancellation is the way to give up on results that cannot be sent. */
  private async persist(job: Job): Promise<void> {
    for (let failures = 1; !job.isForgotten && !job.report; failures++) {
      await sleep(Math.min(250 * 2 ** failures, LONGEST_PAUSE_MILLISECONDS));
      await this.report([job]).catch((error) => {
        this.say(`Cannot send the results of ${job.task.id} yet: ${messageOf(error)}`);
        if (!job.isStopping || job.imposed) return;
        job.report = bareReport(job);
        this.onReports();
      });
    }
  }

  private async report(jobs: Job[]): Promise<void> {
    const { batch } = jobs[0] as Job;
    const sender = new Sender(this.link, batch.claim.caps);
    const [marks, collected] = await Promise.all([
      this.workplace.marks(tasksOf(jobs)),
      this.workplace.collect(tasksOf(jobs), patternsOf(batch), sender, batch.launch.inputs),
    ]);
    const reports = await Promise.all(
      jobs.map((job) => reportOf(job, marks.get(job.task.id) ?? {}, collected.get(job.task.id) ?? NOTHING, sender)),
    );
    for (const [at, job] of jobs.entries()) {
      const { vitals, exit } = marks.get(job.task.id) ?? {};
      const isSpent = exit?.code === 0 && !exit.interruption;
      const archive = vitals?.saved && !isSpent ? await this.workplace.sendCheckpoint(job.task, this.link) : undefined;
      Object.assign(reports[at] as Report, { vitals, checkpoint: archive && { ...archive, number: vitals?.saved } });
    }
    const handedOn = jobs.filter(({ batch }) => batch.claim.hasSuccessors);
    await this.workplace.keep(handedOn.map(({ task }) => ({ task, outputs: collected.get(task.id)?.outputs ?? [] })));
    for (const [at, job] of jobs.entries()) {
      const result = collected.get(job.task.id) ?? NOTHING;
      job.report = reports[at];
      if (isWhollyStored(result) && result.outputs.length <= MOST_OUTPUTS)
        job.stored = { keepAllBut: result.leftovers?.spare };
    }
    this.onReports();
  }
}

const patternsOf = ({ launch: { spec } }: Batch): string[] => (spec.workdir ? [] : spec.outputs);

async function reportOf(job: Job, { exit }: Marks, collected: Collected, sender: Sender): Promise<Report> {
  const { logs, outputs, unmatched, unfit, oversize, cutLog, leftovers } = collected;
  const hasEndedByItself =
    exit && (exit.interruption ? ['walltime', 'memory'].includes(exit.interruption) : !exit.signal);
  const report: Report = {
    ...bareReport(job),
    exit: exit && { ...exit, setupError: exit.setupError?.slice(0, 1000) },
    imposed: hasEndedByItself ? undefined : job.imposed,
    logs: { stdout: await sender.log(logs.stdout), stderr: await sender.log(logs.stderr) },
    unmatched,
    unfit: unfit?.slice(0, SENT_CHARACTERS),
    oversize: oversize?.slice(0, SENT_CHARACTERS),
    cutLog,
    leftovers: sender.limits &&
      leftovers && { count: leftovers.count, example: leftovers.example.slice(0, SENT_CHARACTERS) },
    directory: taskDirectory(job.task),
  };
  if (outputs.length > MOST_OUTPUTS) {
    return { ...report, imposed: { cause: 'siteError', message: `It wrote more than ${MOST_OUTPUTS} outputs.` } };
  }
  const sent = outputs.map(async (output) => ({ ...output, ...(await sender.file(output)) }));
  return { ...report, outputs: await Promise.all(sent) };
}
