// The batch job that a pilot is.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { validate } from '../../model/fields';
import type { JobSpec, StoredFile } from '../../model/job';
import { jobFile } from '../../model/job-file';
import type { PilotSettings } from '../../model/pilots';
import { MiB } from '../../model/units';
import type { Files } from '../../sites/site';
import { quote, quoteAll, quotePath, script } from '../../translators/shell';
import type { PilotSize } from './sizing';

/** This runs from dist. */
const PACKAGE = join(import.meta.dirname, '..');
const TOKEN_FILE = 'join-token';
const LEASE = '1m';
/** The scheduler's clock starts before the agent's. */
const SPARE_SECONDS = 30;

/** Without this option, which came with 20.15, Node.js maps 10 GiB for its HTTP parser. */
const SPARE_ADDRESSES = '--disable-wasm-trap-handler';

/** The check's exit status when it has said what is wrong. */
const EXPLAINED = 78;

/** Written so that any version of Node.js can read it. */
const CHECK = `var url = process.argv[1], host = require("os").hostname();
function fail(why) { console.error(why); process.exit(${EXPLAINED}); }
if (parseInt(process.versions.node) < 20) fail(host + " has Node.js " + process.versions.node + ", and pilots need 20 or later.");
fetch(new URL("/healthz", url), { signal: AbortSignal.timeout(10000) })
  .then(function (reply) { if (!reply.ok) throw new Error("it answers with status " + reply.status); process.exit(0); })
  .catch(function (error) { fail(host + " cannot reach the server at " + url + ": " + ((error.cause && (error.cause.code || error.cause.message)) || error.message) + "."); });`;

/** Fails, with the reason as its last line, where a pilot could not work. */
function nodeCheck({ node, server }: PilotSettings): string {
  const missing = `has no Node.js: ${node} was not found. Set pilots.node or pilots.setup.`;
  return script(
    `command -v ${quotePath(node)} >/dev/null || { printf '%s %s\\n' "$(uname -n)" ${quote(missing)} >&2; exit 1; }`,
    `sparing=; ${quotePath(node)} ${SPARE_ADDRESSES} -v >/dev/null 2>&1 && sparing=${SPARE_ADDRESSES}`,
    `${quotePath(node)} $sparing -e ${quote(CHECK)} ${quote(server)} || {
  [ $? = ${EXPLAINED} ] || echo "Node.js cannot run on $(uname -n), where ulimit -v is $(ulimit -v)." >&2
  exit 1
}`,
  );
}

export const CHECK_FILE = 'pilot-fault';

/** For "Test connection". It leaves the file only if the check fails. */
export function checkIntoFile(settings: PilotSettings): string {
  const check = script(settings.setup && `eval ${quote(settings.setup)} || exit`, nodeCheck(settings));
  return `if (${check}) >${CHECK_FILE} 2>&1; then rm ${CHECK_FILE}; fi`;
}

export function pilotSpec(settings: PilotSettings, size: PilotSize): JobSpec {
  const { cpus, memoryBytes, jobMemoryBytes, timeSeconds } = size;
  const options = [
    ...['--server', settings.server, '--token-file', TOKEN_FILE, '--transient', '--lease', LEASE],
    ...['--cpus', `${cpus}`, '--exit-idle', `${settings.idle}s`],
    ...(jobMemoryBytes ? ['--memory', `${Math.ceil(jobMemoryBytes / MiB)}M`] : []),
  ];
  const text = script(
    nodeCheck(settings),
    // On the node's own disk, since a shared one would slow every job.
    'home=$(mktemp -d) || exit',
    `trap 'chmod -R u+rwX "$home"; rm -rf "$home"' EXIT`,
    'trap : TERM',
    `${quotePath(settings.node)} $sparing bin/gridbroker.js agent ${quoteAll(options)} --dir "$home" --for ${timeSeconds - SPARE_SECONDS}s`,
  );
  return {
    ...validate(jobFile, { name: 'pilot', script: text }),
    setup: settings.setup,
    cpus,
    memoryBytes,
    timeSeconds,
  };
}

async function save(files: Files, path: string, content: Buffer | string): Promise<StoredFile> {
  return { ...(await files.save(Readable.from([content]))), path, executable: false };
}

/** The token travels as a file in the account's private directory, since others can read scripts and arguments. */
export const tokenInput = (files: Files, token: string): Promise<StoredFile> => save(files, TOKEN_FILE, token);

/** The agent of this very server, so that nothing needs installing on a cluster. */
export async function programInputs(files: Files): Promise<StoredFile[]> {
  const chunks = (await readdir(join(PACKAGE, 'dist/chunks'))).map((name) => `dist/chunks/${name}`);
  const paths = ['package.json', 'bin/gridbroker.js', 'dist/cli.js', ...chunks];
  return Promise.all(paths.map(async (path) => save(files, path, await readFile(join(PACKAGE, path)))));
}
