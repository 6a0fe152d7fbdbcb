// The registry as the engine needs it.

import { validate } from '../model/fields';
import {
  type HostKey,
  type LoginConfig,
  loginConfig,
  type ResourceConfig,
  resourceConfig,
  type Sharing,
} from '../model/resource';
import type { LoginState } from '../model/states';
import type { LoginSurvey } from '../model/survey';
import type { TelescopeRecord } from '../model/telescope-views';
import type { Role } from '../model/views';
import type { Database } from './database';
import type { LoginObservation } from './journal';
import type { LaunchRecord } from './records';

export interface RegisteredLogin {
  id: number;
  resource: ResourceConfig;
  drained: boolean;
  /** Who has stopped all commands to a telescope. */
  stoppedBy?: string;
  hostKeys: string[];
  config: LoginConfig;
  ownKey: boolean;
  ownerId: string;
  sharing: Sharing;
  grants: string[];
  /** An agent that leaves the registry when it stops. */
  transient: boolean;
  /** For a pilot's agent: the batch job that it runs in. */
  pilot?: LaunchRecord;
  observed: LoginObservation;
}

export interface RegistrySnapshot {
  /** Without those who are disabled. */
  users: { id: string; name: string; email: string; role: Role }[];
  resources: Map<number, ResourceConfig>;
  logins: RegisteredLogin[];
}

export async function loadRegistry(db: Database): Promise<RegistrySnapshot> {
  const users = await db.user.findMany({ where: { disabled: false } });
  const rows = await db.resource.findMany({
    orderBy: { id: 'asc' },
    include: { logins: { include: { grants: true } } },
  });
  const resources = rows.map((row) => ({ ...row, config: validate(resourceConfig, row.config) }));
  return {
    users: users.map(({ id, name, email, role }) => ({ id, name, email, role: role as Role })),
    resources: new Map(resources.map(({ id, config }) => [id, config])),
    logins: resources.flatMap(({ config: resource, drained, stoppedBy, hostKeys, logins }) =>
      logins.map((login) => ({
        id: login.id,
        resource,
        drained,
        stoppedBy: stoppedBy ?? undefined,
        hostKeys: (hostKeys as unknown as HostKey[]).map(({ line }) => line),
        config: validate(loginConfig, login.config),
        ownKey: login.ownKey,
        ownerId: login.ownerId,
        sharing: login.sharing as Sharing,
        grants: login.grants.map(({ userId }) => userId),
        transient: login.transient,
        observed: {
          state: login.state as LoginState,
          message: login.message ?? undefined,
          survey: (login.survey as unknown as LoginSurvey | null) ?? undefined,
          telescope: (login.telescope as TelescopeRecord | null) ?? undefined,
          surveyedAt: login.surveyedAt?.getTime() ?? 0,
        },
      })),
    ),
  };
}
