// One visit, from opening to the last frame. The sky and the weather are checked again before every motion and frame.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, SkyTarget } from '../../../model/observation';
import type { Hook } from '../../../model/telescope';
import { type Conditions, type Coordinates, formatDec, formatRa, positionAt, zenithAt } from '../../../sky';
import { readHeader, withCards } from '../fits';
import { skyHazard } from '../guard';
import { all, type Observatory } from './observatory';

const CHECK_MILLISECONDS = 1000;

/** The work was refused or broken off for safety, through no fault of the telescope. */
export class Unsafe extends Error {}

export interface Orders {
  job: string;
  target?: SkyTarget;
  /** With the wheel's own names for the filters. */
  frames: Frame[];
  /** Absent for work with the dome shut. Without a target, it points at the zenith. */
  conditions?: Conditions;
  /** No frame may end later. */
  until: number;
  settleSeconds: number;
  signal: AbortSignal;
  report(line: string): void;
  keep(frame: Frame, image: Buffer): Promise<void>;
}

export class Visit {
  private readonly aim: Coordinates;
  /** The side of the meridian on which the target was at the last slew. */
  private side = 0;
  private focusedFor: string | undefined | null = null;

  constructor(
    private readonly observatory: Observatory,
    private readonly orders: Orders,
  ) {
    this.aim = orders.target ?? zenithAt(observatory.instrument.site, Date.now());
  }

  async run(): Promise<void> {
    const { observatory, orders } = this;
    const { mount, camera, wheel } = observatory.rig;
    if (!observatory.isCooled) await this.hook('cool');
    observatory.isCooled = true;
    await camera.prepare(mount.name, wheel?.name, orders.signal);
    if (orders.conditions) await this.open();
    for (const frame of orders.frames) await this.take(frame);
  }

  private check(seconds = 0): void {
    const { conditions, until, signal } = this.orders;
    signal.throwIfAborted();
    const span = { start: Date.now(), end: Date.now() + seconds * 1000 };
    if (span.end > until) throw new Unsafe('its window closes');
    if (!conditions) return;
    const { hazard, instrument } = this.observatory;
    const reason = hazard ?? skyHazard(instrument.site, span, { ...conditions, target: this.aim });
    if (reason) throw new Unsafe(reason);
  }

  private async open(): Promise<void> {
    const { observatory } = this;
    const { mount, dome, weather } = observatory.rig;
    const { signal, report } = this.orders;
    await weather?.refresh(signal);
    this.check();
    await mount.locate(observatory.instrument.site);
    await observatory.armWatchdog();
    if (dome?.isClosed && !dome.clearsTheMount) await mount.park();
    if (dome?.isClosed) report(`Opening ${dome.name}.`);
    this.check();
    await dome?.open(signal);
    this.check();
    await mount.unpark(signal);
  }

  /** Slews at first, and again once the target has crossed the meridian, so that a German mount changes sides. */
  private async point(): Promise<void> {
    const { mount, dome } = this.observatory.rig;
    const { signal, report, target } = this.orders;
    const { hourAngle, azimuth } = positionAt(this.observatory.instrument.site, Date.now(), this.aim);
    const side = hourAngle < 0 && target ? -1 : 1;
    if (side === this.side) return dome?.face(azimuth, signal);
    this.side = side;
    report(`Slewing to ${formatRa(this.aim.ra)} ${formatDec(this.aim.dec)}.`);
    await all([mount.slew(this.aim, () => this.check(), signal), dome?.face(azimuth, signal)]);
    await sleep(this.orders.settleSeconds * 1000, undefined, { signal });
    if (target) await this.hook('centre');
  }

  private async take(frame: Frame): Promise<void> {
    const { mount, camera, wheel } = this.observatory.rig;
    const { signal, report, conditions, keep, job } = this.orders;
    if (frame.filter) await wheel?.turnTo(frame.filter, signal);
    if (conditions) await this.point();
    const filter = wheel?.filter ?? frame.filter;
    if (frame.type === 'light' && this.focusedFor !== filter) {
      await this.hook('focus', filter);
      this.focusedFor = filter;
    }
    await camera.configure(frame, signal);

    this.check(frame.seconds);
    report(`Exposing frame ${frame.number}: ${frame.type}, ${frame.seconds} s${filter ? `, ${filter}` : ''}.`);
    const [start, { ra, dec }] = [new Date(), mount.pointing];
    const image = await camera.expose(frame.seconds, signal);
    if (conditions && !mount.isTracking) throw new Error(`${mount.name} stopped tracking during the exposure.`);
    const own = readHeader(image);
    const name = this.orders.target?.name ?? `${formatRa(this.aim.ra)} ${formatDec(this.aim.dec)}`;
    const cards = {
      OBJECT: frame.type === 'light' ? name : frame.type,
      FILTER: filter,
      JOBID: job,
      'DATE-OBS': own['DATE-OBS'] ? undefined : start.toISOString().slice(0, -1),
      ...(conditions && own.RA === undefined && { RA: ra, DEC: dec, EQUINOX: 2000 }),
    };
    await keep(frame, withCards(image, cards));
  }

  private async hook(hook: Hook, filter?: string): Promise<void> {
    const { job, target, signal, report } = this.orders;
    const variables = { JOB: job, RA: target?.ra, DEC: target?.dec, FILTER: filter };
    // It may take minutes, while the mount tracks on.
    const unsafe = new AbortController();
    const checking = setInterval(() => {
      try {
        this.check();
      } catch (error) {
        unsafe.abort(error);
      }
    }, CHECK_MILLISECONDS);
    const output = await this.observatory
      .hook(hook, AbortSignal.any([signal, unsafe.signal]), variables)
      .finally(() => clearInterval(checking));
    if (output) report(`${hook}: ${output}`);
  }
}
