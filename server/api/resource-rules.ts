import { invalid } from '../model/errors';
import { validate } from '../model/fields';
import { type ResourceInput, resourceConfig } from '../model/resource';
import type { ResourceRecord } from '../store/registry';

/** Every way of editing a resource passes here. One that has moved needs its host keys confirmed again. */
export function checkResourceChange(resource: ResourceRecord, config: ResourceInput): { hasMoved: boolean } {
  const before = resourceConfig.parse(resource.config);
  const after = validate(resourceConfig, config);
  // History goes by the name, attempts by the kind, and without ssh a user's login would run as the server.
  const fixed = { name: after.name === before.name, kind: after.kind === before.kind, ssh: !after.ssh === !before.ssh };
  const [changed] = Object.entries(fixed).find(([, same]) => !same) ?? [];
  if (changed) throw invalid(changed, 'cannot be changed: remove the resource and add it again');
  return { hasMoved: after.ssh?.host !== before.ssh?.host || after.ssh?.port !== before.ssh?.port };
}
