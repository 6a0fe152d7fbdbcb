import { invalid } from '../model/errors';
import { validate } from '../model/fields';
import { type LoginInput, loginConfig, type ResourceInput } from '../model/resource';
import { isAdmin } from '../model/rights';
import { counted } from '../model/units';
import type { Viewer } from '../model/views';
import { conflict, forbidden } from './errors';

/** Every way of adding or changing a login passes here. Without a key of its own, a login borrows the server's rights. */
export function checkLogin(viewer: Viewer, resource: ResourceInput, config: LoginInput, ownKey: boolean): void {
  const { runAs, user, identityFile } = validate(loginConfig, config);
  if (/^agent$/i.test(String(resource.kind).trim())) {
    throw invalid('kind', 'an agent has the one login that its join token gave it: see "gridbroker agent token"');
  }
  if (!isAdmin(viewer)) {
    if (!resource.ssh) throw forbidden('This resource is not reached by ssh. Ask an admin for a login.');
    if (!ownKey || runAs || identityFile) {
      throw forbidden("Only an admin may use runAs, identityFile or the server's own ssh keys.");
    }
  }
  if (resource.ssh && runAs) throw invalid('runAs', 'cannot go with a resource that is reached by ssh');
  if (!resource.ssh && (user || identityFile || ownKey)) {
    throw invalid(user ? 'user' : identityFile ? 'identityFile' : 'ownKey', 'needs a resource that is reached by ssh');
  }
  if (ownKey && identityFile) throw invalid('identityFile', 'cannot go with a key that gridbroker makes');
  if (ownKey && !user) throw invalid('user', 'is required: the name of the account on the resource');
}

export function checkAccountChange(old: LoginInput, config: LoginInput, liveAttempts: number): void {
  const [before, after] = [loginConfig.parse(old), loginConfig.parse(config)];
  if (liveAttempts && (before.user !== after.user || before.runAs !== after.runAs)) {
    throw conflict(`The account cannot change while it has ${counted(liveAttempts, 'job')}.`);
  }
}
