import { executor } from '../executor';
import type { ResourceKind } from '../model/kinds';
import { translators } from '../translators';
import type { Translator } from '../translators/translator';

const BY_KIND: Record<ResourceKind, Translator> = { ...translators, local: executor, agent: executor };

export function translatorFor(kind: ResourceKind): Translator {
  return BY_KIND[kind];
}
