// A site's own commands for cooling, focus and centring. Only admins write them; what users wrote comes in variables.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Hook } from '../../model/telescope';
import { killGroup } from '../shell/program';

const LONGEST_MILLISECONDS = 15 * 60_000;
const KEPT_CHARACTERS = 2000;

/** Resolves with the end of what it printed. An abort ends all that it has started. */
export async function runHook(
  hook: Hook,
  script: string,
  variables: Record<string, string | number | undefined>,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const { PATH, HOME, LANG } = process.env;
  const own = Object.entries(variables).map(([name, value]) => [`GRIDBROKER_${name}`, String(value ?? '')]);
  const env = { PATH, HOME, LANG, ...Object.fromEntries(own) };
  const child = spawn('sh', ['-c', script], { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_CHARACTERS);
    });
  }
  const kill = (): void => killGroup(child);
  const timer = setTimeout(kill, LONGEST_MILLISECONDS);
  signal.addEventListener('abort', kill);
  try {
    const [status] = await once(child, 'exit');
    // What it printed last may still be in the pipe.
    await new Promise(setImmediate);
    signal.throwIfAborted();
    const fate = status === null ? 'was killed or took too long' : `exited with ${status}`;
    if (status !== 0) throw new Error(`The site's "${hook}" command ${fate}. ${output.trim()}`.trim());
    return output.trim();
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', kill);
  }
}
