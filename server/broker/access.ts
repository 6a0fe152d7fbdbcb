// Under which login a user's job runs at a resource.
import { mayUseLogin } from '../model/access';
import type { JobSpec } from '../model/job';
import type { Login, User } from './types';

/** A script's partition, account and QOS mean something only to the kind of system that it was written for. */
export function specAt(login: Login, spec: JobSpec): JobSpec {
  if (!spec.origin || spec.origin.kind === login.resource.kind) return spec;
  return { ...spec, partition: undefined, account: undefined, qos: undefined };
}

const hasAccount = (login: Login, spec: JobSpec): boolean =>
  login.config.account !== undefined && login.config.account === specAt(login, spec).account;

/** Among one site's logins. A string says why there is none. */
export function chooseLogin(logins: Login[], user: User | undefined, spec: JobSpec): Login | string {
  const permitted = logins.filter((login) => user && mayUseLogin(user, login));
  if (!permitted.length) return 'You have no login there';
  const preference = (login: Login): number =>
    8 * Number(hasAccount(login, spec)) +
    4 * Number(!login.config.metered) +
    2 * Number(login.ownerId === user?.id) +
    Number(login.state === 'ready');
  const [best] = permitted
    .filter((login) => !login.config.metered || spec.resource === login.resource.name || hasAccount(login, spec))
    .sort((a, b) => preference(b) - preference(a));
  return best ?? 'Its login is metered, and serves only jobs that name the resource or its account';
}
