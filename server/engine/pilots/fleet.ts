// One login's pilots, from their record to their end.
import { createHash, randomBytes } from 'node:crypto';
import type { PilotWork } from '../../broker/types';
import { messageOf } from '../../model/errors';
import type { StoredFile } from '../../model/job';
import { type Task, tasksOf } from '../../model/launch';
import type { Accepted, NativeStatus } from '../../model/native';
import { PILOT_ATTRIBUTE, PILOT_PREFIX, type PilotSettings } from '../../model/pilots';
import { addPilot, barPilot, type PilotRecord, removePilot, updatePilot } from '../../store/pilots';
import type { SubmittedTask } from '../../translators/translator';
import { launchOf } from '../attempts';
import type { Connection } from '../connection';
import type { Context } from '../context';
import { backOff, clamp, Loop } from '../loop';
import { pilotSpec, tokenInput } from './script';
import { demandOf, newPilots, type PilotSize } from './sizing';

const PAUSE_MILLISECONDS = 10 * 60_000;
const SLOWEST_MILLISECONDS = 30_000;
const LONGEST_WAIT_MILLISECONDS = 7 * 86_400_000;
const LAST_WORDS_BYTES = 2000;

export interface Pilot extends PilotRecord {
  /** The login of its agent, while that is in the registry. */
  agent?: number;
  /** When its agent was last there. */
  seenAt?: number;
  hasWorked?: boolean;
  isLeaving?: boolean;
  /** Since when no job has waited for it. */
  unwantedSince?: number;
}

const taskOf = ({ launch, nativeId = '' }: Pilot): SubmittedTask => ({ ...(tasksOf(launch)[0] as Task), nativeId });

export class Fleet {
  pause: { reason: string; until: number } | undefined;
  private work: PilotWork[] = [];
  private queriedAt = 0;
  private busyUntil = 0;
  private failures = 0;
  private retryAt = 0;
  private readonly loop = new Loop(() => this.step());

  /** `pilots` are those of all logins, by token. */
  constructor(
    readonly connection: Connection,
    private readonly context: Context,
    private readonly pilots: Map<string, Pilot>,
    private readonly program: () => Promise<StoredFile[]>,
  ) {}

  get own(): Pilot[] {
    return [...this.pilots.values()].filter(({ launch }) => launch.loginId === this.connection.login.id);
  }

  private get settings(): PilotSettings | undefined {
    return this.pause ? undefined : this.connection.login.resource.pilots;
  }

  /** What waits for pilots now. */
  serve(work: PilotWork[]): void {
    this.work = work;
    if (work.length || this.own.length) this.loop.wakeAt(this.retryAt);
  }

  /** While there is a reason why pilots do not work, no job waits for them. */
  report(reason: string | undefined): void {
    this.pause = reason === undefined ? undefined : { reason, until: Date.now() + PAUSE_MILLISECONDS };
    if (this.pause) {
      this.context.log.warn({ resource: this.connection.login.resource.name }, `Pilots are paused. ${reason}`);
      this.loop.wakeAt(this.pause.until);
    }
    this.advertise();
  }

  advertise(): void {
    this.connection.leaveForPilots(this.settings?.longestJob);
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  private async step(): Promise<number | undefined> {
    if (this.pause && Date.now() >= this.pause.until) this.report(undefined);
    try {
      if (this.connection.login.state === 'ready') {
        for (const pilot of this.own) await this.steer(pilot);
        await this.follow();
        await this.grow();
      }
      this.failures = 0;
    } catch (error) {
      this.context.log.warn({ resource: this.connection.login.resource.name }, `Pilots: ${messageOf(error)}`);
      this.retryAt = Date.now() + backOff(++this.failures);
      return this.retryAt;
    }
    return this.own.length ? Date.now() + 1000 : this.pause?.until;
  }

  private async grow(): Promise<void> {
    const { login } = this.connection;
    if (!this.settings || Date.now() < this.busyUntil) return;
    const existing = this.own
      .filter(({ isLeaving }) => !isLeaving)
      .map(({ demand, ownerId, launch, hasWorked }) => ({
        demand,
        ownerId,
        cpus: launch.spec.cpus,
        isComing: !hasWorked,
      }));
    const [size] = newPilots(login, this.settings, this.work, existing);
    if (!size) return;
    await this.launch(this.settings, size);
    await this.grow();
  }

  private async launch(settings: PilotSettings, size: PilotSize): Promise<void> {
    const { db, files } = this.context;
    const { ownerId, demand, firstJob, partition } = size;
    const joinToken = `gbj_${randomBytes(32).toString('base64url')}`;
    const inputs = [...(await this.program()), await tokenInput(files, joinToken)];
    const dispatch = { login: this.connection.login, partition, spec: pilotSpec(settings, size) };
    const launch = launchOf(dispatch, { id: 0, inputs }, [{ id: '0' }]);
    const joinTokenHash = createHash('sha256').update(joinToken).digest('hex');
    const pilot: Pilot = { launch, ownerId, demand, firstJob, joinTokenHash, createdAt: Date.now() };
    await this.connection.call((site) => site.stage(launch, files), 'survey');

    const resource = { name: PILOT_PREFIX + launch.token, attributes: { [PILOT_ATTRIBUTE]: launch.token } };
    this.pilots.set(launch.token, pilot);
    await addPilot(
      db,
      pilot,
      { ownerId, sharing: 'private', grants: [], resource },
      Date.now() + LONGEST_WAIT_MILLISECONDS,
    );
    const reply = await this.connection.call((site) => site.submit(launch), 'survey');
    if (reply.result === 'accepted') return this.accept(pilot, reply);
    if (reply.result === 'busy') this.busyUntil = Date.now() + SLOWEST_MILLISECONDS;
    else this.report(`The scheduler rejected a pilot: ${reply.reason}`);
    await this.forget(pilot);
  }

  /** The id is stored last, so that a restart finds, and releases, a pilot that is still held. */
  private async accept(pilot: Pilot, { nativeIds, held }: Accepted): Promise<void> {
    const [nativeId] = nativeIds;
    if (held)
      await this.connection.call((site) => site.release([taskOf({ ...pilot, nativeId })], pilot.launch.settings));
    pilot.nativeId = nativeId;
    await updatePilot(this.context.db, pilot);
  }

  /** Looks up a pilot whose reply was lost, and lets go of a pending one that nothing waits for. */
  private async steer(pilot: Pilot): Promise<void> {
    if (!pilot.nativeId) {
      const found = await this.connection.call((site) => site.find(pilot.launch), 'survey');
      if (found) await this.accept(pilot, found);
      else if (!pilot.agent) await this.forget(pilot);
      return;
    }
    if (pilot.agent) pilot.seenAt = Date.now();
    if (pilot.agent && this.context.attempts.at(pilot.agent).length) pilot.hasWorked = true;
    const isWanted = this.work.some((work) => demandOf(work) === pilot.demand);
    pilot.unwantedSince = isWanted ? undefined : (pilot.unwantedSince ?? Date.now());
    const isOverdue = !isWanted && Date.now() - (pilot.unwantedSince ?? 0) >= (this.settings?.idle ?? 0) * 1000;
    if (isOverdue && !pilot.seenAt && (await barPilot(this.context.db, pilot))) pilot.isLeaving = true;
    if (pilot.isLeaving && !pilot.agent) await this.cancel(pilot);
  }

  /** The scheduler is asked only about pilots without an agent, and less often the longer they wait. */
  private async follow(): Promise<void> {
    const silent = this.own.filter(({ agent, nativeId }) => nativeId && !agent);
    const { intervalMilliseconds, settings } = this.connection.login;
    const age = Date.now() - Math.max(...silent.map(({ seenAt, createdAt }) => seenAt ?? createdAt));
    const interval = Math.max(intervalMilliseconds, clamp(age / 4, 0, SLOWEST_MILLISECONDS));
    if (!silent.length || age < intervalMilliseconds || Date.now() < this.queriedAt + interval) return;
    this.queriedAt = Date.now();
    const statuses = await this.connection.call((site) => site.status(silent.map(taskOf), settings), 'survey');
    for (const pilot of silent) {
      const status = statuses.get(taskOf(pilot).id);
      if (status && ['ended', 'gone', 'stuck', 'held'].includes(status.state)) await this.retire(pilot, status);
    }
  }

  private async retire(pilot: Pilot, status: NativeStatus): Promise<void> {
    const fault = await this.faultOf(pilot, status);
    if (fault) this.report(fault);
    // Its agent may have joined since the query.
    if (!pilot.agent) await this.cancel(pilot);
  }

  /** Why more pilots would fare no better. */
  private async faultOf(pilot: Pilot, status: NativeStatus): Promise<string | undefined> {
    if (!(await barPilot(this.context.db, pilot))) {
      const isPassedOver = !pilot.hasWorked && this.work.some(({ jobs }) => jobs[0] === pilot.firstJob);
      return isPassedOver ? `Pilot ${pilot.nativeId} left without taking job ${pilot.firstJob}.` : undefined;
    }
    if (status.state === 'stuck' || status.state === 'held')
      return `Pilot ${pilot.nativeId} is ${status.state}: ${status.reason ?? 'the site gives no reason'}`;
    const { bytes } = await this.connection.call((site) =>
      site.readLog(taskOf(pilot), 'stderr', -LAST_WORDS_BYTES, LAST_WORDS_BYTES),
    );
    const words = bytes.toString().trim().split('\n').at(-1) || 'It left no message.';
    return `Pilot ${pilot.nativeId} ended before it joined. ${words}`;
  }

  private async cancel(pilot: Pilot): Promise<void> {
    await this.connection.call((site) => site.cancel([taskOf(pilot)], pilot.launch.settings), 'survey');
    await this.forget(pilot);
  }

  /** Discarding takes the wrapper's claim, so a job that the scheduler may yet turn out to have exits at once. */
  private async forget(pilot: Pilot): Promise<void> {
    await this.connection.call((site) => site.discard([taskOf(pilot)]));
    await removePilot(this.context.db, pilot);
    this.pilots.delete(pilot.launch.token);
  }
}
