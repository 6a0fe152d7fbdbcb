import type { Sharing } from './resource';
import type { Person, ResourceRow } from './views';

export const MACHINES_ON_A_PAGE = 25;

/** A resource that an agent offers. */
export interface MachineRow extends ResourceRow {
  owner: Person;
  sharing: Sharing;
  grants: Person[];
  /** Why it takes no job now, in its own words. */
  closed: string | null;
}
