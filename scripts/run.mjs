import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, resolve } from 'node:path';

/** Runs a shell command with the project's tools on the PATH. Its output goes to standard error. */
export async function run(command, variables = {}) {
  const PATH = [resolve('node_modules/.bin'), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, NEXT_TELEMETRY_DISABLED: '1', ...variables };
  const [status, signal] = await once(spawn(command, { shell: true, stdio: ['ignore', 2, 2], env }), 'exit');
  if (status !== 0) throw new Error(`"${command}" ended with ${signal ?? `status ${status}`}`);
}
