// Looks at an installation without changing it, and without needing its server.
import { existsSync } from 'node:fs';
import { databaseUrl, dataDirectory } from '../../store/data-directory';
import { connect } from '../../store/database';
import { sqliteFile } from '../../store/sqlite-file';
import { check, type Finding, ok } from '../doctor/finding';
import { directory, disk, programs } from '../doctor/machine';
import { mail, origins, proxy, server } from '../doctor/network';
import { database, logins, outbox } from '../doctor/records';
import { MIGRATIONS } from '../migrations';
import { type JsonOption, print, table } from '../output';
import { checkEnvironment } from '../serve/environment';

const AS_SERVER = "Run this as the server's account.";
const OF_DATABASE =
  'Check that the database runs, that DATABASE_URL names it, and that this is the release that wrote it. ' +
  'If it is damaged, use "gridbroker restore".';
const OF_PROXY = 'Check the proxy, its certificate and GRIDBROKER_ORIGIN against docs/operation.md.';

const hasProblem = (findings: Finding[]): boolean => findings.some(({ level }) => level === 'problem');

export async function doctor(options: JsonOption): Promise<void> {
  const findings = await examine(dataDirectory());
  const healthy = !hasProblem(findings);
  print(options, { healthy, findings }, () =>
    table(
      findings.flatMap((finding) => [
        [finding.level, finding.check, finding.message],
        ...(finding.level === 'ok' ? [] : [['', '', `→ ${finding.remedy}`]]),
      ]),
    ),
  );
  if (!healthy) process.exitCode = 1;
}

async function examine(data: string): Promise<Finding[]> {
  const url = databaseUrl(data);
  const findings = [
    ...(await check('programs', AS_SERVER, programs)),
    ...(await check('settings', "Correct it in the server's environment, and run this again.", () => {
      checkEnvironment(process.env);
      sqliteFile(url);
      return ok('The variables are valid.');
    })),
  ];
  // All else depends on the settings.
  if (findings.at(-1)?.level !== 'ok') return findings;
  const running = await check('server', 'Read its log, and restart it.', () => server(data));
  const others = await Promise.all([
    check('directory', AS_SERVER, () => directory(data, url)),
    examineStore(data, url),
    running,
    ...(hasProblem(running) ? [] : origins().map((origin) => check('proxy', OF_PROXY, () => proxy(origin)))),
    check('mail', 'Check GRIDBROKER_SMTP_URL, the account, and that the mail server runs.', mail),
  ]);
  return [...findings, ...others.flat()];
}

async function examineStore(data: string, url: string): Promise<Finding[]> {
  const db = connect(url);
  const findings = await check('database', OF_DATABASE, () => database(db, url, data, MIGRATIONS));
  if (findings.every(({ level }) => level === 'ok')) {
    findings.push(
      ...(await check('resources', OF_DATABASE, () => logins(db))),
      ...(await check('mail', OF_DATABASE, () => outbox(db))),
    );
  }
  await db.$disconnect();
  return [...(existsSync(data) ? await check('disk', AS_SERVER, () => disk(data)) : []), ...findings];
}
