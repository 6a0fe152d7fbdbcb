// What the engine does for one telescope, whichever way it is reached.
import type { NightBooking, NightTelescope } from '../../broker/nights';
import type { TelescopeKind } from '../../model/kinds';
import type { LoginState } from '../../model/states';
import { DEFAULT_TELESCOPE, type TelescopeSettings } from '../../model/telescope';
import type { TelescopeRecord, TelescopeState, TelescopeView } from '../../model/telescope-views';
import type { Span } from '../../sky';
import type { AttemptRecord, JobRecord } from '../../store/records';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import type { Context } from '../context';
import { Loop } from '../loop';
import type { Logbook } from './logbook';

export type Availability = Pick<NightTelescope, 'busyUntil' | 'interruptible' | 'promised' | 'closedUntil'>;
export type Standing = Pick<TelescopeView, 'state' | 'message'>;
export type Readings = Pick<TelescopeView, 'weather' | 'isOpen' | 'pointing' | 'alarm'>;

export interface Office {
  context: Context;
  logbook: Logbook;
  stations(): TelescopeStation[];
  /** Something that plans depend on has changed. */
  onChange(): void;
}

const UNAVAILABLE: TelescopeState[] = ['connecting', 'offline', 'stopped', 'alarm', 'drained'];

export abstract class TelescopeStation {
  readonly record: TelescopeRecord;
  /** The times that the plan gave each attempt. */
  readonly spans: WeakMap<AttemptRecord, Span> = new WeakMap();
  /** How long before its planned start work is handed over. */
  abstract readonly leadMilliseconds: number;
  /** It has been told to stop, and the process must not end yet. */
  isClosingRoof = false;
  protected readonly loop: Loop = new Loop(async () => {
    const nextAt = await this.step();
    this.publish();
    return nextAt;
  });
  private published = '';

  constructor(
    public login: RegisteredLogin,
    protected readonly office: Office,
  ) {
    this.record = login.observed.telescope ?? {};
  }

  get name(): string {
    return this.login.resource.name;
  }

  get settings(): TelescopeSettings {
    return this.login.resource.telescope ?? DEFAULT_TELESCOPE;
  }

  get attempts(): AttemptRecord[] {
    return this.office.context.attempts.at(this.login.id);
  }

  get standing(): Standing {
    const { stoppedBy, drained } = this.login;
    const own = this.ownStanding();
    if (stoppedBy) return { state: 'stopped', message: `${stoppedBy} has stopped all commands to it.` };
    if (this.record.alarm) return { state: 'alarm', message: this.record.alarm };
    return drained && own.state === 'ready' ? { state: 'drained', message: 'It gets no new work.' } : own;
  }

  get isAvailable(): boolean {
    return !this.login.drained && !UNAVAILABLE.includes(this.standing.state);
  }

  abstract availability(now: number): Availability;

  /** Begins the work if it can, or else makes room for it. */
  abstract take(job: JobRecord, booking: NightBooking): void;

  /** Resolves once the telescope has answered, or has failed to. */
  abstract refresh(): Promise<void>;

  update(login: RegisteredLogin): void {
    this.login = login;
    this.wake();
  }

  wake(): void {
    void this.loop.wake();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  clearAlarm(): void {
    this.record.alarm = undefined;
    this.publish();
  }

  view(usable: boolean): TelescopeView {
    const { kind, description = null } = this.login.resource;
    const { minAltitude, maxHourAngle, slewRate, settle, readout, flats } = this.settings;
    return {
      ...{ name: this.name, kind: kind as TelescopeKind, description, usable, ...this.standing },
      instrument: this.record.instrument ?? null,
      limits: { minAltitude, maxHourAngle, slewRate, settle, readout, flats },
      ...this.readings(),
      stoppedBy: this.login.stoppedBy ?? null,
      jobs: this.attempts.map(({ job }) => job.id),
    };
  }

  protected abstract step(): Promise<number> | number;

  /** Leaving aside the stop switch, the alarm and draining. */
  protected abstract ownStanding(): Standing;

  protected readings(): Readings {
    return { weather: null, isOpen: null, pointing: null, alarm: null };
  }

  protected warn(message: string): void {
    this.office.context.log.warn(`${this.name}: ${message}`);
  }

  protected publish(): void {
    const [{ state: own }, standing, { record }] = [this.ownStanding(), this.standing, this];
    const { alarm } = this.readings();
    const text = JSON.stringify([own, standing, record, alarm]);
    if (text === this.published) return;
    this.published = text;
    const state: LoginState = own === 'connecting' ? own : own === 'offline' ? 'stale' : 'ready';
    const message = standing.state === 'ready' ? undefined : standing.message;
    this.office.context.journal.login(this.login.id, {
      state,
      message,
      surveyedAt: Date.now(),
      telescope: record,
      alarm,
    });
    this.office.onChange();
  }
}
