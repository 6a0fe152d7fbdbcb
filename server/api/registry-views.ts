// The registry as one user may see it.

import { mayUseLogin } from '../model/access';
import { BATCH_KINDS } from '../model/kinds';
import { sum } from '../model/lists';
import type { MachineRow } from '../model/machines';
import { loginConfig, resourceConfig } from '../model/resource';
import { isAdmin } from '../model/rights';
import { resourceState } from '../model/states';
import type { SiteNode, Survey } from '../model/survey';
import type { LoginView, Person, ResourceDetail, ResourceRow, UserRow, Viewer } from '../model/views';
import { liveAttempts } from '../store/attempts';
import type { Database } from '../store/database';
import { busyCpus } from '../store/load';
import type { LoginRecord, ResourceRecord } from '../store/registry';
import { listUsers } from '../store/users';

/** A login that someone connected with a key of their own is theirs alone. The others are all admins' to run. */
export function managesLogin(viewer: Viewer, login: LoginRecord): boolean {
  return login.ownKey ? login.ownerId === viewer.id : isAdmin(viewer);
}

export class RegistryViews {
  private constructor(
    private readonly viewer: Viewer,
    private readonly users: UserRow[],
    private readonly attemptsByLogin: Map<number, number>,
    private readonly busyCpusByResource: Map<string, number>,
  ) {}

  static async open(db: Database, viewer: Viewer): Promise<RegistryViews> {
    return new RegistryViews(viewer, await listUsers(db), await liveAttempts(db), await busyCpus(db));
  }

  row(resource: ResourceRecord): ResourceRow {
    const { kind, description, ssh } = resourceConfig.parse(resource.config);
    const usable = resource.logins.filter((login) => mayUseLogin(this.viewer, login));
    const states = (usable.length ? usable : resource.logins).map(({ state }) => state);
    const surveyed = this.surveyed(resource);
    return {
      name: resource.name,
      kind,
      description: description ?? null,
      state: resourceState(resource.drained, states),
      drained: resource.drained,
      host: ssh?.host ?? null,
      usable: usable.length > 0,
      load: surveyed?.survey ? loadOf(this.nodes(resource, surveyed.survey), surveyed.survey) : null,
      surveyedAt: surveyed?.surveyedAt ?? null,
      liveAttempts: sum(resource.logins, ({ id }) => this.attemptsByLogin.get(id)),
      sharesAccount: resource.logins.some((login) => this.accountUsers(resource, login).length > 1),
    };
  }

  detail(resource: ResourceRecord): ResourceDetail {
    const survey = this.surveyed(resource)?.survey;
    const visible = resource.logins.filter((login) => isAdmin(this.viewer) || this.concernsViewer(login));
    return {
      ...this.row(resource),
      partitions: survey?.partitions ?? [],
      nodes: survey ? this.nodes(resource, survey) : [],
      logins: visible.map((login) => this.login(resource, login)),
      config: isAdmin(this.viewer) ? resource.config : null,
      hostKeys: resource.hostKeys,
    };
  }

  /** An agent's resource has one login. */
  machine(resource: ResourceRecord): MachineRow {
    const { owner, sharing, grants, message } = this.login(resource, resource.logins[0] as LoginRecord);
    return { ...this.row(resource), owner, sharing, grants, closed: message };
  }

  login(resource: ResourceRecord, login: LoginRecord): LoginView {
    const { id, state, message, surveyedAt, ownKey, sharing } = login;
    return {
      id,
      resource: resource.name,
      owner: this.person(login.ownerId),
      account: accountOf(login) ?? null,
      state,
      message,
      surveyedAt,
      ownKey,
      metered: loginConfig.parse(login.config).metered ?? false,
      sharing,
      grants: login.grants.map((userId) => this.person(userId)),
      accountUsers: this.accountUsers(resource, login),
      adminsOnly: login.survey?.readsServerData ?? false,
      usable: mayUseLogin(this.viewer, login),
      config: managesLogin(this.viewer, login) ? login.config : null,
    };
  }

  concernsViewer(login: LoginRecord): boolean {
    return login.ownerId === this.viewer.id || mayUseLogin(this.viewer, login);
  }

  /** The login with the latest survey. One of the viewer's comes first, since accounts may see different partitions. */
  private surveyed({ logins }: ResourceRecord): LoginRecord | undefined {
    const latestFirst = logins.filter(({ survey }) => survey).sort((a, b) => (b.surveyedAt ?? 0) - (a.surveyedAt ?? 0));
    return latestFirst.find((login) => mayUseLogin(this.viewer, login)) ?? latestFirst[0];
  }

  /** A machine without a scheduler offers what the registry says, and only the broker knows how busy it is. */
  private nodes({ name, config }: ResourceRecord, { nodes }: Survey): SiteNode[] {
    const resource = resourceConfig.parse(config);
    if (BATCH_KINDS.some((kind) => kind === resource.kind)) return nodes;
    return nodes.map((node) => {
      const cpus = resource.cpus ?? node.cpus;
      const freeCpus = Math.max(0, cpus - (this.busyCpusByResource.get(name) ?? 0));
      return { ...node, cpus, freeCpus, memoryBytes: resource.memory ?? node.memoryBytes, freeMemoryBytes: undefined };
    });
  }

  /** Only a survey proves that another login reaches the account: anyone can type its name. */
  private accountUsers({ logins }: ResourceRecord, login: LoginRecord): Person[] {
    const sameAccount = logins.filter(
      (other) => other === login || (login.survey && other.survey?.user === login.survey.user),
    );
    return this.users
      .filter((user) => !user.disabled && sameAccount.some((other) => mayUseLogin(user, other)))
      .map(({ id, name }) => ({ id, name }));
  }

  private person(id: string): Person {
    return { id, name: this.users.find((user) => user.id === id)?.name ?? '' };
  }
}

function accountOf(login: LoginRecord): string | undefined {
  const { user, runAs } = loginConfig.parse(login.config);
  return user ?? runAs ?? login.survey?.user;
}

function loadOf(nodes: SiteNode[], { partitions }: Survey): ResourceRow['load'] {
  const up = nodes.filter((node) => node.up);
  const total = (key: keyof Pick<SiteNode, 'cpus' | 'freeCpus' | 'gpus' | 'freeGpus'>): number =>
    sum(up, (node) => node[key]);
  return {
    nodes: up.length,
    cpus: total('cpus'),
    freeCpus: total('freeCpus'),
    gpus: total('gpus'),
    freeGpus: total('freeGpus'),
    pendingJobs: sum(partitions, ({ pendingJobs }) => pendingJobs),
  };
}
