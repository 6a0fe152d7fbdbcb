// Hands observations to an observatory that schedules for itself, and follows what it says of them.

import { posix } from 'node:path';
import type { NightBooking } from '../../broker/nights';
import { filterNamed } from '../../broker/observing';
import { formatUtc } from '../../model/calendar';
import { messageOf } from '../../model/errors';
import { jobName } from '../../model/job';
import { isUrl } from '../../model/origins';
import type { RtmlSettings } from '../../model/telescope';
import type { Instrument } from '../../model/telescope-views';
import { decodeXml } from '../../model/xml-text';
import { Refused, RtmlLink, Undelivered } from '../../sites/telescopes/rtml';
import { type AttemptRecord, type JobRecord, workOf } from '../../store/records';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import { type RtmlReply, readRtmlReply, writeRtml, writeRtmlAbort } from '../../translators/rtml';
import { backOff } from '../loop';
import { remainderOf, successOf } from './logbook';
import { type Availability, type Standing, TelescopeStation } from './station';

const POLL_SECONDS = { folder: 2, url: 60 };
/** How long after the last window an observatory may take to send its images. */
const GRACE_MILLISECONDS = 3 * 86_400_000;

const uidOf = (token: string): string => `gridbroker-${token}`;

export class RtmlStation extends TelescopeStation {
  /** Its own scheduler needs the request before the night begins. */
  readonly leadMilliseconds = 86_400_000;
  private trouble: string | undefined;
  private failures = 0;
  /** Those that the observatory certainly does not have. After a restart there is no such certainty. */
  private readonly unsent = new WeakSet<AttemptRecord>();
  private readonly lastNews = new WeakMap<AttemptRecord, string>();
  private readonly unreadable = new Set<string>();

  private get rtml(): RtmlSettings {
    return this.login.resource.rtml as RtmlSettings;
  }

  override update(login: RegisteredLogin): void {
    const { site, aperture, fieldOfView, filters = {} } = login.resource.telescope ?? {};
    const named = Object.entries(filters).map(([name, aliases]) => ({ name, aliases }));
    this.record.instrument = { site, aperture, fieldOfView, filters: named } as Instrument;
    super.update(login);
  }

  refresh(): Promise<void> {
    return this.loop.wake();
  }

  availability(): Availability {
    return { promised: this.attempts.flatMap((attempt) => this.spans.get(attempt) ?? []) };
  }

  take(job: JobRecord, booking: NightBooking): void {
    const attempt = this.office.logbook.begin(job, this.login, (token) => ({
      'request.rtml': this.request(job, token),
    }));
    this.spans.set(attempt, booking);
    this.unsent.add(attempt);
    this.wake();
  }

  protected ownStanding(): Standing {
    if (this.trouble) return { state: 'offline', message: this.trouble };
    return { state: 'ready', message: 'It schedules for itself.' };
  }

  protected async step(): Promise<number> {
    const link = new RtmlLink(this.rtml);
    const [sending] = await Promise.allSettled([this.sendAll(link)]);
    const [following] = await Promise.allSettled([this.follow(link)]);
    const failure = [sending, following].find((result) => result.status === 'rejected');
    this.trouble = failure && messageOf(failure.reason);
    if (failure) return Date.now() + backOff(++this.failures);
    for (const attempt of this.attempts) this.expire(attempt, GRACE_MILLISECONDS);
    const seconds = this.login.resource.interval ?? POLL_SECONDS[isUrl(this.rtml.replies) ? 'url' : 'folder'];
    return Date.now() + seconds * 1000;
  }

  private expire(attempt: AttemptRecord, graceMilliseconds: number): void {
    const closedAt = remainderOf(attempt.job).windows.at(-1)?.end ?? Infinity;
    if (Date.now() < closedAt + graceMilliseconds) return;
    const message = `Its window closed on ${formatUtc(closedAt)}, and ${this.name} has not completed it.`;
    this.office.context.attempts.stop(attempt, { cause: 'missed', message }, false);
  }

  private request(job: JobRecord, token: string, note?: (text: string) => void): string {
    const observation = remainderOf(job);
    const instrument = this.record.instrument as Instrument;
    const exposures = observation.exposures.map((one) => ({
      ...one,
      filter: one.filter && filterNamed(instrument, one.filter),
    }));
    const windows = observation.windows.filter(({ end }) => end > Date.now() && end < Infinity);
    const { user, project } = this.rtml;
    const envelope = { uid: uidOf(token), name: jobName(workOf(job).spec), user, project, time: Date.now(), note };
    return writeRtml({ ...observation, exposures, windows }, envelope);
  }

  private async sendAll(link: RtmlLink): Promise<void> {
    const { context, logbook } = this.office;
    await link.check();
    // Or each job would find out by failing to get there, and be given up in a long outage.
    if (this.trouble && !this.login.stoppedBy) await link.reach();
    for (const attempt of this.attempts) {
      const { job, launch } = attempt;
      if (job.progress.hold) {
        context.attempts.stop(
          attempt,
          { cause: 'withdrawn', message: `Taken back from ${this.name}, to be held.` },
          true,
        );
      }
      await context.journal.flush();
      // With no window left, the request would say that any time will do.
      if (attempt.phase === 'submitting') this.expire(attempt, 0);
      const { stop } = job.progress;
      if (stop && this.unsent.has(attempt)) await logbook.end(attempt, stop.outcome);
      else if (this.login.stoppedBy || !context.attempts.isAtResource(attempt)) continue;
      else if (stop) {
        const uid = uidOf(launch.token);
        await link.deliver(`${uid}-abort.rtml`, writeRtmlAbort(uid, Date.now())).catch((error: unknown) => {
          if (!(error instanceof Refused)) throw error;
          logbook.write(attempt, error.message);
        });
        await logbook.end(attempt, stop.outcome);
      } else if (attempt.phase === 'submitting') await this.send(link, attempt);
    }
  }

  /** A request whose fate is unknown is sent again, under the same uid. */
  private async send(link: RtmlLink, attempt: AttemptRecord): Promise<void> {
    const { context, logbook } = this.office;
    const { job, launch } = attempt;
    const uid = uidOf(launch.token);
    const isFirstTry = this.unsent.delete(attempt);
    let answer: Buffer | undefined;
    try {
      answer = await link.deliver(
        `${uid}.rtml`,
        this.request(job, launch.token, (text) => logbook.write(attempt, `${text}.`)),
      );
    } catch (error) {
      const message = `${this.name} did not take it: ${messageOf(error)}`;
      if (error instanceof Refused) return logbook.end(attempt, { cause: 'rejected', message });
      this.trouble = messageOf(error);
      if (error instanceof Undelivered && isFirstTry) await logbook.end(attempt, { cause: 'withdrawn', message });
      else context.attempts.note(attempt, message);
      throw error;
    }
    this.failures = 0;
    if (!context.attempts.isAtResource(attempt)) return;
    context.attempts.accept(attempt, uid, false);
    logbook.write(attempt, `Delivered as ${uid}.`);
    const reply = answer && this.read(uid, answer);
    if (reply?.uid === uid) await this.heed(link, attempt, reply);
  }

  private async follow(link: RtmlLink): Promise<void> {
    const sent = this.attempts.filter((attempt) => !this.unsent.has(attempt));
    const byUid = new Map(sent.map((attempt) => [uidOf(attempt.launch.token), attempt]));
    if (!byUid.size) return;
    for await (const letter of link.letters([...byUid.keys()])) {
      const reply = this.read(letter.source, letter.bytes);
      const attempt = reply && byUid.get(reply.uid);
      if (!attempt) continue;
      if (await this.heed(link, attempt, reply)) {
        await this.office.context.journal.flush();
        await letter.file();
      } else byUid.delete(reply.uid);
    }
  }

  /** A file may be half written, so one that cannot be read is looked at again. */
  private read(source: string, bytes: Buffer): RtmlReply | undefined {
    try {
      return readRtmlReply(decodeXml(bytes));
    } catch (error) {
      if (!this.unreadable.has(source)) this.warn(`${source}: ${messageOf(error)}`);
      this.unreadable.add(source);
      return undefined;
    }
  }

  /** False if its images could not be fetched yet, in which case later replies must wait. */
  private async heed(link: RtmlLink, attempt: AttemptRecord, { state, reason, images }: RtmlReply): Promise<boolean> {
    const { context, logbook } = this.office;
    const { job, launch } = attempt;
    if (!context.attempts.isAtResource(attempt)) return true;
    if (attempt.phase === 'submitting') context.attempts.accept(attempt, uidOf(launch.token), false);
    const news = `${this.name} has ${state} it${reason ? `: ${reason}` : '.'}`;
    if (state === 'rejected' || state === 'failed') {
      for (const { url } of images) {
        await this.fetch(link, attempt, url).catch((error: unknown) => logbook.write(attempt, messageOf(error)));
      }
      await logbook.end(attempt, { cause: state === 'rejected' ? state : 'siteError', message: news });
      return true;
    }
    if (this.lastNews.get(attempt) !== news) logbook.write(attempt, news);
    this.lastNews.set(attempt, news);
    if (images.length) context.attempts.run(attempt, 'running');
    try {
      for (const { url } of images) await this.fetch(link, attempt, url);
    } catch (error) {
      if (context.attempts.isAtResource(attempt))
        context.attempts.note(attempt, `An image could not be fetched yet: ${messageOf(error)}`);
      return false;
    }
    if (state !== 'completed') {
      if (context.attempts.isAtResource(attempt)) context.attempts.note(attempt, news);
    } else if (job.progress.frames?.length) await logbook.end(attempt, successOf(attempt));
    else
      await logbook.end(attempt, {
        cause: 'missingOutput',
        message: `${this.name} has completed it, but named no image.`,
      });
    return true;
  }

  private async fetch(link: RtmlLink, attempt: AttemptRecord, url: string): Promise<void> {
    const { logbook } = this.office;
    const { job } = attempt;
    if (job.progress.frames?.some(({ source }) => source === url)) return;
    const number = String((job.progress.frames?.length ?? 0) + 1).padStart(3, '0');
    const name = posix.basename(url.replace(/[?#].*/, '')).slice(-100);
    await logbook.keep(attempt, `${number}-${name}`, await link.image(url), url);
  }
}
