// The server's side of one agent. Each statement is complete, so a lost request or reply needs no repair.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Login } from '../../broker/types';
import type { Claimant } from '../../model/agent';
import { adSeconds, type Claim, LEASE_SECONDS, type Orders, renewalSeconds, type Statement } from '../../model/agent';
import type { Need } from '../../model/job';
import { groupBy } from '../../model/lists';
import type { LogStream } from '../../model/states';
import { removeAgent } from '../../store/agents';
import type { LoginObservation } from '../../store/journal';
import type { AttemptRecord } from '../../store/records';
import { taskIn } from '../../store/records';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import type { Context } from '../context';
import { describe, surveyOf } from './login';
import { Questions } from './questions';
import { noteHeld, noteReport } from './reports';

const nothing = (session: string): Orders => ({
  session,
  claims: [],
  stop: [],
  leave: [],
  withdraw: [],
  forget: [],
  suspend: [],
  questions: [],
});

export class AgentStation extends EventEmitter<{ changed: []; news: [] }> {
  readonly attempts: Map<string, AttemptRecord> = new Map();
  /** Certainly not at the agent. Any other attempt may be running there. */
  private readonly unsent = new Set<AttemptRecord>();
  private readonly questions = new Questions(() => this.emit('news'));
  private readonly probing = new Map<string, Promise<void>>();
  private observed: LoginObservation;
  private room: Pick<Login, 'backlog' | 'endsAt'> = {};
  private session = randomUUID();
  private latest: Statement | undefined;
  private silentSeconds = 0;

  constructor(
    public registered: RegisteredLogin,
    private readonly context: Context,
    private readonly userOf: (id: string) => Claimant | undefined,
  ) {
    super();
    const { observed } = registered;
    this.observed = observed.state === 'ready' ? { ...observed, state: 'connecting', message: undefined } : observed;
  }

  get login(): Login {
    return describe(this.registered, this.observed, this.room);
  }

  private get leaseSeconds(): number {
    return Number(this.observed.survey?.partitions[0]?.attributes.Lease ?? LEASE_SECONDS.usual);
  }

  /** New attempts, to be claimed with the ticket of the agent's ad. */
  offer(attempts: AttemptRecord[]): void {
    for (const attempt of attempts) {
      this.attempts.set(attempt.id, attempt);
      this.unsent.add(attempt);
    }
    this.emit('news');
  }

  /** No job is held at an agent: it is taken back, and held in the broker. */
  instruct(attempt: AttemptRecord): void {
    const { attempts } = this.context;
    const { stop, hold } = attempt.job.progress;
    if (!stop && hold) attempts.stop(attempt, { cause: 'withdrawn', message: 'Taken back to be held.' }, true);
    else if (stop && this.unsent.has(attempt)) attempts.drop(attempt, stop.outcome);
    else this.emit('news');
  }

  release(attempt: AttemptRecord): void {
    this.attempts.delete(attempt.id);
    this.unsent.delete(attempt);
    this.emit('news');
  }

  /** The reply is sent only once all that the statement changed, and all that it orders, is durable. */
  async sync(statement: Statement): Promise<Orders> {
    // A statement from before a restart of either side may be older than what the store knows.
    if (statement.session !== this.session) {
      [this.session, this.latest] = [randomUUID(), undefined];
      this.emit('news');
      return nothing(this.session);
    }
    if (statement.sequence <= (this.latest?.sequence ?? -1)) return nothing('');
    [this.latest, this.silentSeconds] = [statement, 0];
    this.emit('news');
    this.believe(statement);

    const orders = await this.awaitOrders(statement);
    await this.context.journal.flush();
    if (statement.leaving === 'forGood') await removeAgent(this.context.db, this.registered.id);
    return orders;
  }

  /** Called once a second while the engine runs, so that the server's own outage counts for nothing. */
  async tick(): Promise<void> {
    const { name } = this.registered.resource;
    const silent = ++this.silentSeconds;
    if (silent === Math.ceil(adSeconds(this.leaseSeconds)) + 1) {
      this.expire('Its ad has expired: the agent has not called.');
    }
    if (silent !== this.leaseSeconds + LEASE_SECONDS.margin) return;
    for (const attempt of [...this.attempts.values()]) {
      this.context.attempts.abandon(attempt, `${name} was silent until its lease ran out.`);
    }
    if (this.registered.transient) await removeAgent(this.context.db, this.registered.id);
  }

  async readLog(
    attempt: string,
    stream: LogStream,
    offset: number,
    length: number,
  ): Promise<{ base64: string; size: number }> {
    if (this.observed.state === 'stale') throw new Error(this.observed.message);
    const { log } = await this.questions.ask({ kind: 'log', attempt, stream, offset, length });
    return log ?? { base64: '', size: 0 };
  }

  async probe(needs: Need[]): Promise<void> {
    const key = JSON.stringify(needs);
    const look = async (): Promise<void> => {
      // Without an answer, the broker asks again.
      const { found } = await this.questions.ask({ kind: 'probe', needs }).catch(() => ({ found: undefined }));
      this.probing.delete(key);
      if (found) this.context.broker.apply({ kind: 'probed', login: this.registered.id, needs, found, at: Date.now() });
      this.emit('changed');
    };
    if (!this.probing.has(key)) this.probing.set(key, look());
    await this.probing.get(key);
  }

  /** An agent renews its ad unasked. */
  async refresh(): Promise<void> {}

  private believe(statement: Statement): void {
    const { attempts } = this.context;
    const skew = Date.now() - statement.now;
    this.advertise(statement, skew);
    const speaker = { host: this.observed.survey?.nodes[0]?.name, skew };
    for (const answer of statement.answers) this.questions.answer(answer);
    for (const report of statement.reports) {
      const attempt = this.attempts.get(report.id);
      if (attempt) noteReport(this.context, attempt, report, speaker);
    }
    const held = new Map(statement.held.map((one) => [one.id, one]));
    for (const attempt of [...this.attempts.values()]) {
      const news = held.get(attempt.id);
      if (news) noteHeld(this.context, attempt, news, speaker);
      else if (attempt.nativeId) attempts.abandon(attempt, `${attempt.launch.resource} no longer has it.`);
      else {
        this.unsent.add(attempt);
        if (attempt.job.progress.stop || attempt.job.progress.hold) this.instruct(attempt);
      }
    }
    if (statement.leaving) this.expire('The agent has stopped.');
  }

  private advertise({ ad, backlog }: Statement, skew: number): void {
    const isSame = !ad && backlog === this.room.backlog;
    this.room = { backlog, endsAt: ad ? ad.endsAt && ad.endsAt + skew : this.room.endsAt };
    if (ad) this.observe({ state: 'ready', message: ad.closed, survey: surveyOf(ad), surveyedAt: Date.now() });
    else if (!isSame) this.publish();
  }

  private expire(message: string): void {
    if (this.observed.state !== 'stale') this.observe({ ...this.observed, state: 'stale', message });
    const outcome = { cause: 'withdrawn', message: `${this.registered.resource.name} did not claim it.` } as const;
    for (const attempt of [...this.unsent]) this.context.attempts.drop(attempt, outcome);
  }

  private observe(observed: LoginObservation): void {
    this.observed = observed;
    this.context.journal.login(this.registered.id, observed);
    this.publish();
  }

  private publish(): void {
    this.context.broker.apply({ kind: 'login', login: this.login });
    this.emit('changed');
  }

  private async awaitOrders(statement: Statement): Promise<Orders> {
    const signal = AbortSignal.timeout(Math.ceil(renewalSeconds(this.leaseSeconds) * 1000));
    for (;;) {
      // The broker fills the slots that the statement freed.
      await nextTurn();
      if (statement !== this.latest) return nothing('');
      const orders = this.orders(statement);
      const { claims, stop, withdraw, forget, suspend, questions } = orders;
      const suspended = statement.held.filter((held) => held.isPausedByUser).map(({ id }) => id);
      const hasNews =
        [claims, stop, withdraw, forget, questions].some(({ length }) => length) || `${suspend}` !== `${suspended}`;
      if (hasNews || !statement.waits || signal.aborted) return orders;
      await Promise.allSettled([once(this, 'news', { signal })]);
    }
  }

  private orders({ ticket, held, answering }: Statement): Orders {
    const orders = {
      ...nothing(this.session),
      ticket,
      claims: this.claims(),
      questions: this.questions.without(answering),
    };
    for (const { id, isEnding, startedAt } of held) {
      const progress = this.attempts.get(id)?.job.progress;
      if (!progress) orders.forget.push(id);
      else if (progress.stop && !isEnding && !progress.stop.unlessStarted) orders.stop.push(id);
      else if (progress.stop && !isEnding && startedAt === undefined) orders.withdraw.push(id);
      if (orders.stop.at(-1) === id && progress?.stop?.until) orders.leave.push(id);
      const isSuspended = progress?.suspension && !progress.suspension.isLifted && !progress.stop && !isEnding;
      if (isSuspended) orders.suspend.push(id);
    }
    return orders;
  }

  private claims(): Claim[] {
    const byLaunch = groupBy(this.unsent, ({ launch }) => launch);
    this.unsent.clear();
    return [...byLaunch].flatMap(([launch, group]) => {
      const { job } = group[0] as AttemptRecord;
      const user = this.userOf(job.submission.ownerId);
      const hasSuccessors = taskIn(job)?.hasSuccessors ?? false;
      const caps = this.registered.pilot ? undefined : this.context.files.limits;
      if (user) return { launch, slots: group.map(({ slot }) => slot), user, hasSuccessors, caps };
      for (const attempt of group)
        this.context.attempts.drop(attempt, { cause: 'withdrawn', message: 'Its owner is disabled.' });
      return [];
    });
  }
}
