// Offers the machine: tells the server all that it holds, again and again, and carries out the replies.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import {
  type Answer,
  adSeconds,
  type MachineAd,
  MOST_OUTPUTS,
  type Orders,
  type Question,
  type Report,
  renewalSeconds,
  type Statement,
} from '../model/agent';
import { messageOf } from '../model/errors';
import type { Attributes } from '../model/survey';
import { KiB, MiB } from '../model/units';
import { applyFreezes, applyPolicy } from './keeper';
import { Lease } from './lease';
import { Unwelcome } from './link';
import { freeDiskBytes, hostName, Sensors } from './machine';
import type { Policy } from './policy';
import { Rounds } from './rounds';
import { isWellFormed, Tickets } from './tickets';
import { type Parts, Work } from './work';

const TICK_MILLISECONDS = 500;
const FIRST_RETRY_MILLISECONDS = 100;
/** For jobs to stop, and for their results to be sent. */
const LEAVING_MILLISECONDS = 30_000;

export interface Terms {
  /** The latest that the owner has written. */
  policy(): Policy;
  account: string;
  isTransient: boolean;
  /** When it must be gone. */
  goneBy?: number;
  exitIdleSeconds?: number;
}

/** At least one. A report with its short logs takes as much room as some dozens of outputs. */
function countThatFit(reports: Report[]): number {
  let room = MOST_OUTPUTS;
  const over = reports.findIndex(({ outputs }) => {
    room -= outputs.length + 50;
    return room < 0;
  });
  return over < 0 ? reports.length : Math.max(1, over);
}

export class Agent {
  private readonly work: Work;
  private readonly rounds: Rounds;
  private readonly tickets: Tickets;
  private readonly sensors = new Sensors();
  private readonly inTurn = pLimit(1);
  private readonly answering = new Map<string, Answer | undefined>();
  /** When it begins to leave, so as to be gone in time. */
  private readonly endsAt: number | undefined;
  private machine: Attributes = {};
  private session: string | undefined;
  private sequence = 0;
  private hasNews = true;
  private told: { terms?: string; adAt: number; backlog: number } = { adAt: 0, backlog: 0 };
  private busyAt = Date.now();
  private leaving: { reason: string; deadline: number } | undefined;
  private isGone = false;

  constructor(
    private readonly parts: Parts,
    private readonly terms: Terms,
  ) {
    this.work = new Work(parts).on('news', () => (this.hasNews = true));
    this.work.setMaxListeners(0);
    this.rounds = new Rounds(this.work, parts);
    this.tickets = new Tickets(adSeconds(parts.lease.seconds));
    const { goneBy } = terms;
    this.endsAt = goneBy && goneBy - Math.min(LEAVING_MILLISECONDS, (goneBy - Date.now()) / 4);
  }

  /** Resolves once it has left. Throws if the server no longer knows the machine, having killed its jobs. */
  async run(): Promise<void> {
    await this.work.recover();
    await this.keep();
    try {
      await Promise.race([this.converse(), this.watch()]);
    } finally {
      this.isGone = true;
      const { workplace, lease } = this.parts;
      await workplace.signal(
        Array.from(this.work.running, ({ task }) => task),
        'kill',
      );
      lease.end();
    }
  }

  /** Evicts the jobs, reports them and ends. */
  leave(reason: string): void {
    if (this.leaving) return;
    this.parts.say(reason);
    // Without jobs it may be late, rather than leave the server to find out when the lease ends.
    const goneBy = this.work.jobs.size ? this.terms.goneBy : undefined;
    this.leaving = { reason, deadline: Math.min(Date.now() + LEAVING_MILLISECONDS, goneBy ?? Infinity) };
    this.work.stop([...this.work.jobs.values()], `Evicted. ${reason}`);
    this.work.emit('news');
  }

  private async watch(): Promise<void> {
    const { work, terms } = this;
    while (!this.isGone && Date.now() < (this.leaving?.deadline ?? Infinity)) {
      await sleep(TICK_MILLISECONDS);
      await this.keep();
      work.returnStalled();
      void this.rounds.makeWhenDue();
      if (work.jobs.size) this.busyAt = Date.now();
      if (Date.now() >= (this.endsAt ?? Infinity)) this.leave("The agent's time is up.");
      if (Date.now() - this.busyAt >= (terms.exitIdleSeconds ?? Infinity) * 1000) this.leave('The agent has no work.');
      if (this.leaving || this.told.backlog > work.backlog * 2 || this.told.terms !== this.termsText())
        work.emit('news');
    }
  }

  private async keep(): Promise<void> {
    await this.measure();
    applyPolicy(this.work, this.terms.policy(), this.machine);
    await this.inTurn(() => applyFreezes(this.work, this.parts));
  }

  private async measure(): Promise<void> {
    const { cpus, memoryBytes, gpus } = this.parts.slots.whole;
    const policy = this.terms.policy();
    const Disk = Math.floor(freeDiskBytes(this.parts.workplace.root) / KiB);
    const offered = { Cpus: cpus, Memory: Math.floor(memoryBytes / MiB), GPUs: gpus.length, Disk };
    this.machine = policy.describe({ ...(await this.sensors.measure(policy.file)), ...offered });
  }

  private async converse(): Promise<void> {
    const { link, lease, say } = this.parts;
    const patience = Math.min(60, renewalSeconds(lease.seconds) + Math.max(10, lease.seconds / 4)) * 1000;
    for (let failures = 0; !this.isGone; ) {
      await this.restWhileStocked();
      const askedAt = Lease.now();
      const statement = this.statement(askedAt);
      try {
        const orders = await this.unlessOvertaken(statement, link.sync(statement, patience));
        if (failures) say('The server answers again.');
        failures = 0;
        if (!orders) continue;
        if (orders.session !== statement.session) this.restart(orders.session);
        else if (statement.leaving) return;
        else await this.obey(statement, orders, askedAt);
      } catch (error) {
        if (error instanceof Unwelcome) throw error;
        if (statement.leaving) return;
        if (!failures) say(`Cannot reach the server at ${link.url}: ${messageOf(error)}. Jobs go on; trying again.`);
        this.restart(this.session);
        const pause = Math.min(FIRST_RETRY_MILLISECONDS * 2 ** failures++, renewalSeconds(lease.seconds) * 200);
        await sleep(pause * (0.5 + Math.random()));
      }
    }
  }

  /** Otherwise each call would show a few more jobs as started, and be answered with a claim for as few. */
  private async restWhileStocked(): Promise<void> {
    const isStocked = this.told.backlog > 0 && [...this.work.jobs.values()].some(({ phase }) => phase !== 'running');
    if (this.hasNews || !isStocked) return;
    await Promise.allSettled([once(this.work, 'news', { signal: AbortSignal.timeout(TICK_MILLISECONDS) })]);
  }

  /** News does not wait for a reply that the server is keeping. The next statement makes that reply void. */
  private async unlessOvertaken({ waits }: Statement, reply: Promise<Orders>): Promise<Orders | undefined> {
    if (!waits) return reply;
    const done = new AbortController();
    const news = once(this.work, 'news', { signal: done.signal }).then(() => undefined);
    return Promise.race([reply, news]).finally(() => done.abort());
  }

  /** The server may have heard nothing, so all is said again. */
  private restart(session: string | undefined): void {
    this.session = session;
    this.hasNews = true;
    this.told.terms = undefined;
  }

  private statement(now: number): Statement {
    const { work, told, leaving, parts } = this;
    const terms = this.termsText();
    const renewsAd = told.terms !== terms || now - told.adAt >= renewalSeconds(parts.lease.seconds) / 2;
    const { backlog } = work;
    const waits = !this.hasNews;
    this.hasNews = false;
    this.told = { terms, adAt: renewsAd ? now : told.adAt, backlog };

    // Reports that do not fit in this statement are still held.
    const ready = work.reports();
    const reports = ready.slice(0, countThatFit(ready));
    const later = ready.slice(reports.length).map(({ id, startedAt }) => ({ id, startedAt, isEnding: true }));
    if (later.length) this.hasNews = true;
    const isDone = leaving && !work.jobs.size && parts.batches.isEmpty;
    return {
      session: this.session,
      sequence: this.sequence++,
      now: Date.now(),
      ticket: this.tickets.issue(now),
      ad: renewsAd ? this.ad() : undefined,
      backlog,
      held: [...work.held(), ...later],
      reports,
      answers: [...this.answering.values()].flatMap((answer) => answer ?? []),
      answering: [...this.answering.keys()],
      waits: waits && !reports.length && !isDone,
      leaving: isDone ? (this.terms.isTransient ? 'forGood' : 'forNow') : undefined,
    };
  }

  private offer(): Pick<MachineAd, 'requirements' | 'rank' | 'closed'> {
    const terms = this.terms.policy().terms(this.machine);
    return { ...terms, closed: this.leaving?.reason ?? terms.closed ?? this.work.rest.reason };
  }

  private termsText(): string {
    return JSON.stringify([this.offer(), this.terms.policy().file.attributes]);
  }

  private ad(): MachineAd {
    const { cpus, memoryBytes, gpus } = this.parts.slots.whole;
    const [gpuType, ...otherTypes] = new Set(gpus.map(({ type }) => type));
    const { Cpus, Memory, GPUs, Disk, ...attributes } = this.machine;
    return {
      ...this.offer(),
      ...{ host: hostName(), account: this.terms.account, cpus, memoryBytes, diskBytes: Number(Disk) * KiB },
      ...{ gpus: gpus.length, gpuType: otherTypes.length ? undefined : gpuType, attributes },
      endsAt: this.endsAt,
      leaseSeconds: this.parts.lease.seconds,
    };
  }

  private async obey(statement: Statement, orders: Orders, askedAt: number): Promise<void> {
    const { work, parts } = this;
    work.acknowledge(statement.reports);
    for (const { id } of statement.answers) this.answering.delete(id);
    for (const question of orders.questions) void this.answer(question);
    // Before the renewal, which would thaw a job that the server has given up.
    work.obey(orders);
    parts.lease.renew(askedAt);
    work.advance();
    if (work.jobs.size || statement.reports.length) this.busyAt = Date.now();
    if (!orders.claims.length) return;

    const badTicket = this.tickets.spend(orders.ticket, Lease.now());
    await this.measure();
    for (const claim of orders.claims) {
      if (!isWellFormed(claim)) throw new Error('it sent a claim that cannot be read');
      work.claim(claim, ({ ad }) => badTicket ?? this.leaving?.reason ?? this.terms.policy().refusal(this.machine, ad));
    }
  }

  private async answer(question: Question): Promise<void> {
    const { id } = question;
    this.answering.set(id, undefined);
    const answer = await this.lookUp(question).catch((error) => ({ error: messageOf(error).slice(0, 1000) }));
    this.answering.set(id, { ...answer, id });
    this.work.emit('news');
  }

  private async lookUp(question: Question): Promise<Omit<Answer, 'id'>> {
    const { workplace } = this.parts;
    if (question.kind === 'probe') return { found: await workplace.probe(question.needs) };
    const task = this.work.jobs.get(question.attempt)?.task;
    if (!task) return {};
    const { bytes, size } = await workplace.readLog(task, question.stream, question.offset, question.length);
    return { log: { base64: bytes.toString('base64'), size } };
  }
}
