import { shortened } from '../model/units';
import type { Viewer } from '../model/views';
import { addAuditEntry, amendAuditEntry } from '../store/audit';
import type { Database } from '../store/database';
import { storable } from '../store/rows';

const LONGEST_DETAILS = 20_000;
const SECRET_KEY = /^(answer|current)$|password|secret|token/i;

const kept = (text: string): string => storable(shortened(text, LONGEST_DETAILS));

export interface Audit {
  /** Replaces the call's input with what it came to. */
  describe(details: string): Promise<void>;
  fail(error: string): Promise<void>;
}

export const UNAUDITED: Audit = { describe: async () => undefined, fail: async () => undefined };

/** The entry is stored before the action, so that no crash leaves an action unrecorded. */
export async function openAudit(db: Database, { email }: Viewer, action: string, input: unknown): Promise<Audit> {
  const shown = JSON.stringify(input, (key, value: unknown) => (SECRET_KEY.test(key) ? '(hidden)' : value));
  const id = await addAuditEntry(db, { by: email, action, details: kept(shown ?? '') });
  return {
    describe: (details) => amendAuditEntry(db, id, { details: kept(details) }),
    fail: (error) => amendAuditEntry(db, id, { error: kept(error) }),
  };
}
