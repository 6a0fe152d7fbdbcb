// Drives a telescope through INDI. It does one thing at a time, and looks twice a second whether that must give way.
import { isDeepStrictEqual } from 'node:util';
import type { NightBooking } from '../../broker/nights';
import { lightOf } from '../../broker/observing';
import { formatUtc } from '../../model/calendar';
import { messageOf } from '../../model/errors';
import type { Outcome } from '../../model/states';
import type { IndiSettings } from '../../model/telescope';
import type { Alarm } from '../../model/telescope-views';
import { ConnectionLost, IndiClient } from '../../sites/telescopes/indi/client';
import { Observatory, rescue } from '../../sites/telescopes/indi/observatory';
import { Unsafe, Visit } from '../../sites/telescopes/indi/visit';
import { NO_WEATHER } from '../../sites/telescopes/indi/weather';
import type { AttemptRecord, JobRecord } from '../../store/records';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import { backOff } from '../loop';
import { observationOf, remainderOf, successOf } from './logbook';
import { ordersFor } from './orders';
import { type Availability, type Readings, type Standing, TelescopeStation } from './station';

const LOOK_MILLISECONDS = 500;
/** What a plan allows for a chore, or for a visit that is overdue. */
const SOON_MILLISECONDS = 30_000;
const PARK_AGAIN_MILLISECONDS = 60_000;
/** After two failed visits in a row, so that a broken telescope does not fail the whole queue. */
const PAUSE_MILLISECONDS = 30 * 60_000;

interface Work {
  attempt: AttemptRecord;
  isShut: boolean;
  abort: AbortController;
}

export class IndiStation extends TelescopeStation {
  readonly leadMilliseconds = 0;
  private client: IndiClient | undefined;
  private observatory: Observatory | undefined;
  private task: { kind: 'connect' | 'rest' | 'secure' | 'warm' | 'visit'; done: Promise<void> } | undefined;
  private work: Work | undefined;
  private trouble: string | undefined;
  private failures = { connections: 0, visits: 0 };
  private notBefore = { connect: 0, secure: 0, visit: 0 };
  /** What it is doing may not be what we last told it. */
  private mustRest = true;
  private mustSecure = false;
  private idleSince = Date.now();
  private warming: AbortController | undefined;
  private stopping: Promise<void> | undefined;

  private get indi(): IndiSettings {
    const indi = this.login.resource.indi as IndiSettings;
    return { ...indi, dome: indi.dome ?? this.record.dome };
  }

  private get rival(): TelescopeStation | undefined {
    const { host, port, mount } = this.indi;
    return this.office.stations().find(
      ({
        login: {
          id,
          resource: { indi },
        },
      }) =>
        id < this.login.id &&
        indi?.host === host &&
        indi.port === port &&
        (!mount || !indi.mount || indi.mount === mount),
    );
  }

  override update(login: RegisteredLogin): void {
    const settingsOf = ({ resource }: RegisteredLogin): unknown => [resource.indi, resource.telescope];
    const isChanged = !isDeepStrictEqual(settingsOf(login), settingsOf(this.login));
    if (isChanged) this.client?.close('Its settings were changed.');
    if (isChanged || this.login.stoppedBy !== login.stoppedBy) this.notBefore = { connect: 0, secure: 0, visit: 0 };
    super.update(login);
  }

  override clearAlarm(): void {
    this.notBefore = { connect: 0, secure: 0, visit: 0 };
    super.clearAlarm();
  }

  async refresh(): Promise<void> {
    this.notBefore.connect = 0;
    await this.loop.wake();
    if (this.task?.kind === 'connect') await this.task.done;
  }

  override stop(): Promise<void> {
    this.stopping ??= this.letGo();
    return this.stopping;
  }

  availability(now: number): Availability {
    const { work, task } = this;
    const end = Math.max(now + SOON_MILLISECONDS, (work && this.spans.get(work.attempt)?.end) ?? 0);
    return {
      busyUntil: task && task.kind !== 'rest' ? end : undefined,
      interruptible: work && !observationOf(work.attempt.job).urgent,
      closedUntil: this.closedUntil,
    };
  }

  take(job: JobRecord, booking: NightBooking): void {
    const { observatory, work } = this;
    const { context, logbook } = this.office;
    if (work && booking.interrupts && !observationOf(work.attempt.job).urgent) {
      context.attempts.stop(
        work.attempt,
        { cause: 'preempted', message: `Aborted for the urgent job ${job.id}.` },
        false,
      );
    }
    if (!observatory || this.task || this.mustRest || this.mustSecure) return;
    const isShut = lightOf(remainderOf(job), this.settings.flats) === 'shut';
    if (isShut && !observatory.isSecure) this.mustSecure = true;
    else if (isShut || Date.now() >= this.closedUntil) {
      const attempt = logbook.begin(job, this.login, () => ({}));
      this.spans.set(attempt, booking);
      this.work = { attempt, isShut, abort: new AbortController() };
      this.begin('visit', this.visit(observatory, this.work));
    }
    this.wake();
  }

  protected step(): number {
    const rivalry = this.rival && `Its mount is registered as ${this.rival.name} too, and takes one controller.`;
    const upset = rivalry ?? this.observatory?.upset;
    if (upset) this.client?.close(upset);
    if (this.observatory && this.client?.lost) {
      this.work?.abort.abort(this.client.lost);
      Object.assign(this, { observatory: undefined, trouble: this.client.lost.message });
    }
    this.steer();
    if (this.observatory) this.supervise(this.observatory);
    else if (rivalry) this.trouble = rivalry;
    else if (!this.task && Date.now() >= this.notBefore.connect) this.begin('connect', this.connect());
    return Date.now() + LOOK_MILLISECONDS;
  }

  protected ownStanding(): Standing {
    const { observatory, work, trouble, closedUntil } = this;
    if (!observatory)
      return trouble ? { state: 'offline', message: trouble } : { state: 'connecting', message: 'Connecting.' };
    if (work) return { state: 'observing', message: `It is observing job ${work.attempt.job.id}.` };
    if (Date.now() < this.notBefore.visit) {
      return { state: 'offline', message: `It gets no work until ${formatUtc(this.notBefore.visit)}. ${trouble}` };
    }
    if (this.task?.kind === 'secure' || observatory.isShuttingDown) {
      return { state: 'closing', message: 'It is parking and closing.' };
    }
    if (closedUntil > Date.now()) {
      const reason = observatory.foulWeather ?? `the weather must stay good until ${formatUtc(closedUntil)}`;
      return { state: 'weather', message: `It does not open, since ${reason}.` };
    }
    return { state: 'ready', message: observatory.isSecure ? 'It is parked and closed.' : 'It is idle.' };
  }

  protected override readings(): Readings {
    const { observatory, record } = this;
    const { mount } = observatory?.rig ?? {};
    return {
      weather: observatory?.weather ?? NO_WEATHER,
      isOpen: record.isOpen ?? null,
      pointing: mount && !mount.isParked ? mount.pointing : null,
      alarm: record.alarm ? { message: record.alarm, needsClearing: true } : this.exposure(),
    };
  }

  /** It is open, and we cannot close it. */
  private exposure(): Alarm | null {
    const hazard = this.login.stoppedBy && this.observatory?.hazard;
    const message = this.observatory
      ? hazard && `It is open under the stop switch, and ${hazard}.`
      : this.trouble && `It was open when it was last seen. ${this.trouble}`;
    return this.record.isOpen && message ? { message, needsClearing: false } : null;
  }

  private get closedUntil(): number {
    const { observatory, record } = this;
    if (!observatory || observatory.foulWeather || observatory.isShuttingDown || record.hasAlert) return Infinity;
    return (record.clearedAt ?? 0) + this.indi.reopenAfter * 1000;
  }

  private begin(kind: NonNullable<IndiStation['task']>['kind'], work: Promise<void>): void {
    const done = work.then(() => {
      this.task = undefined;
      this.publish();
      this.office.onChange();
      this.wake();
    });
    this.task = { kind, done };
  }

  /** Carries out what has been asked of the attempts. One that we are not working on is from before a restart. */
  private steer(): void {
    const { work } = this;
    const { context, logbook } = this.office;
    const { stop } = work?.attempt.job.progress ?? {};
    if (work && (stop || !context.attempts.isAtResource(work.attempt)))
      work.abort.abort(new Unsafe('it was taken back'));
    if (this.login.stoppedBy) {
      work?.abort.abort(new Unsafe(`${this.login.stoppedBy} stopped all commands to it`));
      this.mustRest = true;
    }
    for (const attempt of this.attempts.filter((attempt) => attempt !== work?.attempt)) {
      logbook.close(attempt, { cause: 'lost', message: `The broker was restarted while ${this.name} observed it.` });
    }
  }

  private supervise(observatory: Observatory): void {
    const { record, work } = this;
    const { hazard, isSecure, weather } = observatory;
    const now = Date.now();
    record.isOpen = !isSecure;
    if (weather.state === 'alert') record.hasAlert = true;
    if (weather.state === 'good' && record.hasAlert) Object.assign(record, { hasAlert: undefined, clearedAt: now });
    if (this.login.stoppedBy || !isSecure) this.warming?.abort();
    if (this.login.stoppedBy) return;

    observatory.attend();
    if (hazard && work && !(work.isShut && isSecure)) work.abort.abort(new Unsafe(hazard));
    if (this.task) return;
    // A mount that cannot be told to stop tracking would follow its last target into the ground.
    const patience = observatory.rig.mount.isTracking ? SOON_MILLISECONDS : Infinity;
    const isIdle = now - this.idleSince >= Math.min(this.indi.idle * 1000, patience);
    this.mustSecure = !isSecure && Boolean(this.mustSecure || hazard || isIdle || record.alarm || record.hasAlert);
    if (this.mustSecure && now >= this.notBefore.secure) this.begin('secure', this.secure(observatory));
    else if (this.mustRest) this.begin('rest', this.rest(observatory));
    else if (isIdle && isSecure && observatory.isCooled) this.begin('warm', this.warm(observatory));
  }

  private async letGo(): Promise<void> {
    await this.loop.stop();
    this.warming?.abort();
    this.work?.abort.abort(new ConnectionLost('The broker is stopping.'));
    if (this.observatory && !this.login.stoppedBy) await this.leaveSafe(this.observatory);
    this.client?.close('The broker is stopping.');
    await this.task?.done;
  }

  /** Once we are gone, only a watchdog would close it. */
  private async leaveSafe(observatory: Observatory): Promise<void> {
    const { dome, watchdog } = observatory.rig;
    if (observatory.isSecure || watchdog?.isArmed) return;
    if (!dome || dome.clearsTheMount) return observatory.beginToSecure().catch((error) => this.warn(messageOf(error)));
    this.warn('It has no watchdog, so the server stops only once its roof is closed.');
    this.isClosingRoof = true;
    await this.task?.done;
    await this.secure(observatory);
    this.publish();
    this.isClosingRoof = false;
  }

  private async connect(): Promise<void> {
    const client = new IndiClient(this.indi, () => Boolean(this.login.stoppedBy));
    this.client = client;
    try {
      this.observatory = await Observatory.open(client, this.indi, this.settings);
      Object.assign(this.record, { instrument: this.observatory.instrument, dome: this.observatory.rig.dome?.name });
      Object.assign(this, { mustRest: true, idleSince: Date.now() });
      this.failures.connections = 0;
    } catch (error) {
      this.trouble = messageOf(error);
      this.publish();
      const [rescued] = this.record.isOpen ? await Promise.allSettled([rescue(client, this.indi)]) : [];
      if (rescued?.status === 'fulfilled') this.record.isOpen = false;
      client.close(this.trouble);
      this.notBefore.connect = Date.now() + backOff(++this.failures.connections);
    }
  }

  private async rest(observatory: Observatory): Promise<void> {
    this.mustRest = false;
    try {
      await observatory.rest();
      if (!observatory.isSecure) await observatory.armWatchdog();
    } catch (error) {
      this.warn(messageOf(error));
      this.mustSecure = true;
    }
  }

  private async secure(observatory: Observatory): Promise<void> {
    try {
      await observatory.secure();
      this.record.isOpen = false;
    } catch (error) {
      if (observatory.client.lost || this.login.stoppedBy) return;
      this.record.alarm = `It could not be parked and closed. ${messageOf(error)}`;
      this.notBefore.secure = Date.now() + PARK_AGAIN_MILLISECONDS;
      this.office.context.log.error(`${this.name}: ${this.record.alarm}`);
    }
  }

  private async warm(observatory: Observatory): Promise<void> {
    observatory.isCooled = false;
    this.warming = new AbortController();
    await observatory.hook('warm', this.warming.signal).catch((error) => this.warn(messageOf(error)));
  }

  private async visit(observatory: Observatory, { attempt, isShut, abort: { signal } }: Work): Promise<void> {
    const { context, logbook } = this.office;
    context.attempts.run(attempt, 'running');
    this.record.isOpen ||= !isShut;
    await context.journal.flush();
    let outcome: Outcome;
    try {
      await new Visit(observatory, ordersFor(attempt, this.login.resource, observatory, this.office, signal)).run();
      outcome = successOf(attempt);
      this.failures.visits = 0;
    } catch (error) {
      outcome = attempt.job.progress.stop?.outcome ?? this.outcomeOf(signal.aborted ? signal.reason : error);
    }
    // Under a hazard, parking must not wait for this.
    this.mustRest = true;
    if (!this.login.stoppedBy && !observatory.client.lost && !observatory.hazard) await this.rest(observatory);
    await logbook.end(attempt, outcome);
    Object.assign(this, { work: undefined, idleSince: Date.now() });
  }

  private outcomeOf(error: unknown): Outcome {
    const text = messageOf(error);
    if (error instanceof Unsafe) return { cause: 'preempted', message: `Broken off at ${this.name}, since ${text}.` };
    if (error instanceof ConnectionLost) return { cause: 'nodeFailure', message: `${this.name} was lost. ${text}` };
    Object.assign(this, { mustSecure: true, trouble: text });
    if (++this.failures.visits > 1) this.notBefore.visit = Date.now() + PAUSE_MILLISECONDS;
    return { cause: 'siteError', message: `${this.name} failed. ${text}` };
  }
}
