import { executor } from '../executor';
import { isTelescope, type ResourceKind, type TelescopeKind } from '../model/kinds';
import { translators } from '../translators';
import type { Translator } from '../translators/translator';

const BY_KIND: Record<Exclude<ResourceKind, TelescopeKind>, Translator> = {
  ...translators,
  local: executor,
  agent: executor,
};

export function translatorFor(kind: ResourceKind): Translator {
  if (isTelescope(kind)) throw new Error('A telescope runs no programs.');
  return BY_KIND[kind];
}
