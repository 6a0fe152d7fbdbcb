// The engine's part for observations: a station for each telescope, the schedule, and what pages ask of both.
import type { Demand, User } from '../../broker/types';
import type { Explanation } from '../../model/explanation';
import { type JobSpec, jobName } from '../../model/job';
import type { TelescopeKind } from '../../model/kinds';
import { type Observation, windowsOf } from '../../model/observation';
import type { NightsView, ObservationPreview, PlannedVisit, TelescopeView } from '../../model/telescope-views';
import { darkSpans, type Span, TWILIGHTS } from '../../sky';
import { type AttemptRecord, type JobRecord, workOf } from '../../store/records';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import type { Context } from '../context';
import { demandOf } from '../queue';
import { Astronomer } from './astronomer';
import { describeBooking, prospectsOf } from './explanations';
import { IndiStation } from './indi-station';
import { Logbook, observationOf, remainderOf } from './logbook';
import { Network } from './network';
import { RtmlStation } from './rtml-station';
import { CROWDED_OUT, HORIZON_MILLISECONDS, Schedule } from './schedule';
import type { Office, TelescopeStation } from './station';

const STATIONS: Record<TelescopeKind, new (login: RegisteredLogin, office: Office) => TelescopeStation> = {
  indi: IndiStation,
  rtml: RtmlStation,
};

export class Telescopes {
  readonly network: Network = new Network();
  readonly logbook: Logbook;
  private readonly astronomer = new Astronomer();
  readonly schedule: Schedule;

  constructor(private readonly context: Context) {
    const { network } = this;
    this.schedule = new Schedule(context, network, this.astronomer);
    this.logbook = new Logbook(context, (job, progress) =>
      network.couldTake(demandOf(job, progress), remainderOf(job)),
    );
    context.attempts
      .on('instructed', (attempt) => this.instruct(attempt))
      .on('closed', (attempt) => this.instruct(attempt));
  }

  reload(logins: RegisteredLogin[], users: Map<string, User>): void {
    const { byLogin } = Object.assign(this.network, { users });
    const office = {
      context: this.context,
      logbook: this.logbook,
      stations: () => this.network.stations,
      onChange: () => this.schedule.replan(),
    };
    for (const [id, station] of byLogin) {
      if (logins.some((login) => login.id === id)) continue;
      byLogin.delete(id);
      void station.stop();
    }
    for (const login of logins) {
      const station = byLogin.get(login.id) ?? new STATIONS[login.resource.kind as TelescopeKind](login, office);
      byLogin.set(login.id, station);
      station.update(login);
    }
    this.schedule.replan();
  }

  async stop(): Promise<void> {
    await Promise.all([this.schedule.stop(), ...this.network.stations.map((station) => station.stop())]);
    await this.astronomer.stop();
  }

  list(userId: string): TelescopeView[] {
    const views = this.network.stations.map((station) => station.view(this.network.isShared(station, userId)));
    return views.sort((a, b) => a.name.localeCompare(b.name));
  }

  /** A series is judged over all its time. */
  preview(ownerId: string, spec: JobSpec): Promise<ObservationPreview> {
    const observation = spec.observe as Observation;
    const visits = Array.from({ length: observation.repeat?.count ?? 1 }, (_, at) => at + 1);
    const now = Date.now();
    const whole = { ...observation, repeat: observation.repeat && { ...observation.repeat, visit: undefined } };
    const windows = visits.flatMap((visit) => windowsOf(whole, visit, now));
    const demand: Demand = { ownerId, spec, avoid: [] };
    return prospectsOf(this.network, this.astronomer, demand, { ...observation, windows });
  }

  async explain(job: JobRecord): Promise<Explanation> {
    if (job.attempt) return { summary: `It is at ${job.resource}.`, runnable: true, rows: [] };
    const { plan } = this.schedule;
    const booking = this.schedule.bookingOf(job.id);
    const prospects = await prospectsOf(this.network, this.astronomer, demandOf(job, job.progress), remainderOf(job));
    const planned = booking ? describeBooking(booking) : plan.crowdedOut.includes(job.id) && CROWDED_OUT;
    return { ...prospects, summary: planned || prospects.summary };
  }

  nights(): NightsView {
    const start = Date.now();
    const span = { start, end: start + HORIZON_MILLISECONDS };
    const { plan, waiting } = this.schedule;
    const { stations, users } = this.network;
    const about = (job: JobRecord): NightsView['unplaced'][number] => ({
      ...{ job: job.id, name: jobName(workOf(job).spec) },
      owner: users.get(job.submission.ownerId)?.name ?? '',
    });
    const visit = (
      job: JobRecord,
      telescope: string,
      state: PlannedVisit['state'],
      { start, end }: Span,
    ): PlannedVisit => {
      const { priority, urgent } = observationOf(job);
      return { ...about(job), telescope, state, start, end, priority, urgent };
    };
    const begun = stations.flatMap(({ name, attempts, spans }) =>
      attempts.map((attempt) => {
        const planned = spans.get(attempt) ?? { start: attempt.createdAt, end: start };
        if (attempt.startedAt === undefined) return visit(attempt.job, name, 'pending', planned);
        return visit(attempt.job, name, 'running', { start: attempt.startedAt, end: Math.max(planned.end, start) });
      }),
    );
    const planned = plan.bookings.flatMap((booking) => {
      const job = waiting.get(booking.request);
      return job ? visit(job, booking.telescope, 'planned', booking) : [];
    });
    const placed = new Set(planned.map(({ job }) => job));
    return {
      ...span,
      visits: [...begun, ...planned].sort((a, b) => a.start - b.start),
      unplaced: [...waiting.values()].filter(({ id }) => !placed.has(id)).map(about),
      telescopes: stations.map(({ name, record }) => {
        const below = (altitude: number): Span[] =>
          record.instrument ? darkSpans(record.instrument.site, span, altitude) : [];
        return { name, nights: below(0), darkness: below(TWILIGHTS.astronomical) };
      }),
    };
  }

  private instruct({ job, launch }: AttemptRecord): void {
    const station = this.network.byLogin.get(launch.loginId);
    station?.wake();
    if (!station || !job.progress.suspension) return;
    Object.assign(job, { reason: undefined, progress: { ...job.progress, suspension: undefined } });
    this.context.queue.save(job, job.state, 'An observation cannot be suspended.');
  }
}
