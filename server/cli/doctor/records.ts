// The database, and what the engine last wrote there.
import { existsSync } from 'node:fs';
import { needsPerson } from '../../model/notices';
import type { LoginState } from '../../model/states';
import type { TelescopeRecord } from '../../model/telescope-views';
import { counted } from '../../model/units';
import type { Database } from '../../store/database';
import { belongTogether } from '../../store/installation';
import { inspect } from '../../store/migrate';
import { failingMail } from '../../store/outbox';
import { findResources, type LoginRecord, type ResourceRecord } from '../../store/registry';
import { sqliteFile } from '../../store/sqlite-file';
import { ok, problem, type Verdict, warning } from './finding';

export async function database(db: Database, url: string, data: string, migrations: string): Promise<Verdict> {
  const file = sqliteFile(url);
  if (file && !existsSync(file)) {
    return problem(`There is no ${file}.`, 'If the server uses PostgreSQL, set DATABASE_URL. Else start the server.');
  }
  const { damage, missing } = await inspect(url, migrations);
  if (damage) return problem(`It is damaged: ${damage}`, 'Stop the server, and use "gridbroker restore".');
  if (missing.length) {
    return warning(`It lacks ${missing.join(', ')}.`, 'Make a backup, then restart the server, which applies them.');
  }
  if (await belongTogether(db, data)) return ok(`${file ? 'SQLite' : 'PostgreSQL'}, up to date.`);
  return problem(`It belongs to another data directory than ${data}.`, 'Correct DATABASE_URL or --data.');
}

const REMEDIES: Partial<Record<LoginState, string>> = {
  needsLogin: 'Its owner must sign in, on that page.',
  refused: 'Its owner must correct the account or install the key, and then reconnect, on that page.',
  hostKey: "An admin must compare the host's key with the site's, and confirm it, on that page.",
  stale: 'Check that the resource is up. It is tried again by itself.',
};

function troubleOf({ name }: ResourceRecord, login: LoginRecord & { telescope?: TelescopeRecord | null }): Verdict[] {
  const { id, state, message, telescope } = login;
  if (telescope?.alarm) {
    return [problem(`${name}: ${telescope.alarm}`, `Secure the telescope, then clear its alarm at /registry/${name}.`)];
  }
  const remedy = REMEDIES[state];
  const verdict = needsPerson(state) ? problem : warning;
  return remedy ? [verdict(`${name}, login ${id}: ${message ?? state}`, `See /registry/${name}. ${remedy}`)] : [];
}

/** Agents come and go with their owners' machines, which is no trouble. */
export async function logins(db: Database): Promise<Verdict | Verdict[]> {
  const resources = (await findResources(db)).filter(({ config, drained }) => config.kind !== 'agent' && !drained);
  const troubles = resources.flatMap((resource) => resource.logins.flatMap((login) => troubleOf(resource, login)));
  return troubles.length ? troubles : ok(`No trouble is recorded at ${counted(resources.length, 'resource')}.`);
}

export async function outbox(db: Database): Promise<Verdict[]> {
  const { count, error } = await failingMail(db);
  const remedy = "Correct the user's address or the mail server's rules. It is tried again by itself.";
  return count ? [warning(`The mail for ${counted(count, 'notice')} has failed: ${error}`, remedy)] : [];
}
