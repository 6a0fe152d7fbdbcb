import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { Reply } from '../../translators/translator';
import { inherited, type ShellCommand } from './route';

const TIMEOUT_MILLISECONDS = 30_000;

/** In a session of its own: it has no terminal to prompt on, and its processes can be ended together. */
export function start({ argv: [program, ...words], env, cwd }: ShellCommand): ChildProcessWithoutNullStreams {
  return spawn(program, words, { env: env as NodeJS.ProcessEnv, cwd, detached: true });
}

export function killGroup(child: ChildProcess): void {
  if (!child.pid || child.exitCode !== null || child.signalCode !== null) return;
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has just ended, or belongs to sudo. Its shell ends when its input does.
  }
}

/** Runs a short-lived tool on the server, without input. */
export async function runProgram(argv: ShellCommand['argv'], cwd = '/'): Promise<Reply> {
  const child = start({ argv, env: inherited(/^PATH$/), cwd });
  const timer = setTimeout(() => killGroup(child), TIMEOUT_MILLISECONDS);
  try {
    child.stdin.destroy();
    const [[status], stdout, stderr] = await Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
    if (status === null) throw new Error(`${argv[0]} did not finish`);
    return { status, stdout, stderr };
  } finally {
    clearTimeout(timer);
  }
}

/** What a command printed, provided that it succeeded. */
export function outputOf({ status, stdout, stderr }: Reply, failure: string): string {
  if (status !== 0) throw new Error(`${failure}: ${lastWords(stderr) || `exit status ${status}`}`);
  return stdout;
}

export function lastWords(stderr: string): string {
  return stderr.trim().slice(-1000);
}
