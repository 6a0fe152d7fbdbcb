// One login: its site, whether it answers, and what it last said of itself.
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Login } from '../broker/types';
import { messageOf } from '../model/errors';
import type { Need } from '../model/job';
import { type SiteSettings, siteSettings } from '../model/settings';
import type { LoginState } from '../model/states';
import type { LoginSurvey } from '../model/survey';
import { translatorFor } from '../sites/kinds';
import { LoginError, type Site } from '../sites/site';
import type { RegisteredLogin } from '../store/registry-snapshot';
import type { Context } from './context';
import { backOff, Loop } from './loop';

/** A new job with a choice asks for a survey of its own. */
const SURVEY_MILLISECONDS = { withJobs: 60_000, idle: 150_000 };
const INTERVAL_MILLISECONDS = { ssh: 5000, here: 2000, noQueue: 20 };
const WAITS_FOR_A_PERSON: LoginState[] = ['needsLogin', 'refused', 'hostKey'];

/** A login is stale until each kind of query that failed has worked again. */
type Query = 'survey' | 'status';

const wayIn = ({ resource, config, ownKey, hostKeys }: RegisteredLogin): unknown[] => [
  resource.ssh,
  config.user,
  config.identityFile,
  config.runAs,
  ownKey,
  hostKeys,
];

export class Connection extends EventEmitter<{ changed: [] }> {
  site: Site;
  /** As the broker knows it. */
  login: Login;
  private survey: LoginSurvey | undefined;
  private surveyedAt: number;
  private hasAnswered = false;
  private isStopped = false;
  private surveyFailures = 0;
  private pilotSeconds: number | undefined;
  /** Set while only a person can help. Nothing is tried meanwhile. */
  private blocked: { state: LoginState; message?: string } | undefined;
  private readonly silences = new Map<Query, string>();
  private readonly probing = new Map<string, Promise<void>>();
  private readonly surveys = new Loop(() => this.takeSurvey());

  constructor(
    private registered: RegisteredLogin,
    private readonly context: Context,
  ) {
    super();
    const { state, message, survey, surveyedAt } = registered.observed;
    this.survey = survey;
    this.surveyedAt = surveyedAt;
    if (WAITS_FOR_A_PERSON.includes(state)) this.blocked = { state, message };
    this.site = this.open();
    this.login = this.describe();
  }

  get isBlocked(): boolean {
    return this.blocked !== undefined;
  }

  /** An open connection is kept unless the way in has changed, since it may have cost a sign-in. */
  async update(registered: RegisteredLogin): Promise<void> {
    const before = this.registered;
    const isNewWay = !isDeepStrictEqual(wayIn(before), wayIn(registered));
    if (isNewWay) await this.site.close().catch((error) => this.warn(error));
    this.registered = registered;
    if (isNewWay || !isDeepStrictEqual([before.resource, before.config], [registered.resource, registered.config])) {
      this.site.leave();
      this.site = this.open();
      if (isNewWay) this.blocked = undefined;
      // The old survey says nothing of another account or work directory.
      if (isNewWay || before.config.workdir !== registered.config.workdir) this.hasAnswered = false;
      void this.refresh();
    }
    this.login = this.describe();
  }

  /** Resolves once a new survey has been tried. */
  refresh(): Promise<void> {
    return this.surveys.wake();
  }

  /** Lets a blocked login try once more, by key or in the given way. */
  async reconnect(connect: (site: Site) => Promise<void> = (site) => site.connect()): Promise<void> {
    const { site } = this;
    try {
      await connect(site);
      this.blocked = undefined;
    } catch (error) {
      this.failed(error, site, 'survey');
      throw error;
    } finally {
      await this.refresh();
    }
  }

  /** Throws what the call throws, having taken note of it. `query` names the query that must work again. */
  async call<Result>(action: (site: Site) => Promise<Result>, query?: Query): Promise<Result> {
    const { site } = this;
    if (this.blocked) throw new Error(this.blocked.message ?? 'The login is not connected.');
    try {
      this.checkHost();
      return await action(site);
    } catch (error) {
      this.failed(error, site, query);
      throw error;
    }
  }

  /** Jobs up to this long are left for pilots. */
  leaveForPilots(seconds: number | undefined): void {
    if (seconds === this.pilotSeconds) return;
    this.pilotSeconds = seconds;
    this.publish();
  }

  answered(query: Query): void {
    if (this.silences.delete(query)) this.publish();
  }

  async probe(needs: Need[]): Promise<void> {
    const key = JSON.stringify(needs);
    const look = async (): Promise<void> => {
      try {
        const found = await this.call((site) => site.probe(needs), 'survey');
        this.context.broker.apply({ kind: 'probed', login: this.login.id, needs, found, at: Date.now() });
        this.emit('changed');
      } catch {
        // The login is stale now, and is asked again once it answers.
      }
      this.probing.delete(key);
    };
    if (!this.probing.has(key)) this.probing.set(key, look());
    await this.probing.get(key);
  }

  stop(): Promise<void> {
    this.isStopped = true;
    return this.surveys.stop();
  }

  private get serverHost(): string | undefined {
    return this.registered.resource.ssh ? undefined : this.context.host;
  }

  /** Jobs that an earlier leader started on its own machine would look lost from here, and be run twice. */
  private checkHost(): void {
    const [there, here] = [this.survey?.serverHost, this.serverHost];
    if (!there || !here || there === here || !this.context.attempts.at(this.login.id).length) return;
    throw new Error(`its jobs are on ${there}, and are followed again once a server runs there`);
  }

  private open(): Site {
    const { id, resource, config, ownKey, hostKeys } = this.registered;
    const { openSite, dataDirectory } = this.context;
    return openSite({ loginId: id, resource, login: config, ownKey, hostKeys, dataDirectory });
  }

  private async takeSurvey(): Promise<number | undefined> {
    if (this.blocked) return undefined;
    const [site, askedAt] = [this.site, Date.now()];
    try {
      this.checkHost();
      const survey = { ...(await site.survey()), serverHost: this.serverHost };
      if (site !== this.site) return undefined;
      Object.assign(this, { survey, surveyedAt: askedAt, hasAnswered: true, surveyFailures: 0 });
      this.silences.delete('survey');
      this.publish();
      return askedAt + SURVEY_MILLISECONDS[this.context.attempts.at(this.login.id).length ? 'withJobs' : 'idle'];
    } catch (error) {
      this.note(error, site, 'survey');
      return Date.now() + backOff(++this.surveyFailures);
    }
  }

  private failed(error: unknown, site: Site, query: Query | undefined): void {
    this.note(error, site, query);
    if (query === 'survey') this.surveys.wakeAt(Date.now() + backOff(++this.surveyFailures));
  }

  private note(error: unknown, site: Site, query: Query | undefined): void {
    this.warn(error);
    if (site !== this.site) return;
    if (error instanceof LoginError) this.blocked = { state: error.state, message: error.message };
    else if (query) this.silences.set(query, messageOf(error));
    else return;
    this.publish();
  }

  private warn(error: unknown): void {
    this.context.log.warn({ resource: this.login.resource.name, login: this.login.id }, messageOf(error));
  }

  private publish(): void {
    if (this.isStopped) return;
    this.login = this.describe();
    const { id, state, message, survey, surveyedAt } = this.login;
    this.context.journal.login(id, { state, message, survey, surveyedAt });
    this.context.broker.apply({ kind: 'login', login: this.login });
    this.emit('changed');
  }

  private describe(): Login {
    const { hostKeys, ownKey, observed, ...registered } = this.registered;
    const { resource } = registered;
    const { hasQueue, features } = translatorFor(resource.kind);
    const stated = Object.entries(resource).filter(([key, value]) => key in siteSettings.shape && value !== undefined);
    const settings: SiteSettings = { ...this.survey?.settings, ...Object.fromEntries(stated) };
    const [silence] = this.silences.values();
    const interval = INTERVAL_MILLISECONDS[hasQueue ? (resource.ssh ? 'ssh' : 'here') : 'noQueue'];
    return {
      ...registered,
      ...(this.blocked ?? { state: silence ? 'stale' : this.hasAnswered ? 'ready' : 'connecting', message: silence }),
      hasQueue,
      features: features(settings),
      settings,
      survey: this.survey,
      surveyedAt: this.surveyedAt,
      pilotSeconds: this.pilotSeconds,
      intervalMilliseconds: resource.interval ? resource.interval * 1000 : interval,
    };
  }
}
