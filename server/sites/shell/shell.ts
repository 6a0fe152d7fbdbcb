import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/errors';
import { quote } from '../../translators/shell';
import type { Reply } from '../../translators/translator';
import { Frames, gather } from './frames';
import { killGroup, lastWords, start } from './program';
import type { ShellCommand } from './route';

const MOST_STDOUT_BYTES = 128 * 1024 * 1024;
const MOST_STDERR_BYTES = 8 * 1024 * 1024;
const LONGEST_TIMEOUT_SECONDS = 5 * 86_400;
const LAST_WORDS_MILLISECONDS = 200;

export interface Call {
  script: string;
  /** Whether the script changes the shell for later calls. Otherwise it runs in a subshell. */
  lasting?: boolean;
  /** Writes the script's input. The shell ends with the call, so that no unread byte is ever taken for a command. */
  feed?: (stdin: Writable) => Promise<void>;
  /** Added to the time-out. */
  extraSeconds?: number;
  /** Takes all of the standard output, in place of the reply. */
  receive?: (stdout: AsyncIterable<Buffer>) => Promise<void>;
}

/** One `sh` that stays open and runs one call at a time. Whatever it prints outside a call's markers is ignored. */
export class Shell {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly stdout: Frames;
  private readonly stderr: Frames;
  private startFailure?: Error;
  isOpen = true;

  constructor(command: ShellCommand) {
    this.child = start(command);
    const { stdin, stdout, stderr } = this.child;
    this.stdout = new Frames(stdout);
    this.stderr = new Frames(stderr);
    this.child.on('error', (error) => {
      this.startFailure = error;
    });
    this.child.on('exit', () => {
      this.isOpen = false;
    });
    // A failed write shows as the end of the reply, which says more.
    stdin.on('error', () => {});
    // A call's timer keeps the server alive, and an idle shell does not.
    for (const handle of [this.child, stdin as Socket, stdout as Socket, stderr as Socket]) handle.unref();
  }

  /** The time-out counts from the last progress of `receive`. Any failure closes the shell. */
  async run(call: Call, timeoutSeconds: number): Promise<Reply> {
    const marker = randomBytes(16).toString('hex');
    const deadline = new Deadline(Math.min(timeoutSeconds + (call.extraSeconds ?? 0), LONGEST_TIMEOUT_SECONDS));
    const complaints: Buffer[] = [];
    this.child.stdin.write(framed(call, marker));
    const ending = this.readStderr(marker, complaints);
    try {
      const reply = Promise.all([this.readStdout(call, marker, deadline), ending]);
      const [stdout, rest] = await Promise.race([reply, deadline.missed]);
      if (call.feed) this.close();
      else this.child.stdin.write('\n');
      return { stdout, ...rest };
    } catch (error) {
      // A shell that died may still be saying why.
      await Promise.race([ending.catch(() => {}), sleep(LAST_WORDS_MILLISECONDS)]);
      this.close();
      killGroup(this.child);
      const reasons = [messageOf(this.startFailure ?? error), lastWords(Buffer.concat(complaints).toString())];
      throw new Error(reasons.filter(Boolean).join(': '), { cause: error });
    } finally {
      deadline.cancel();
    }
  }

  close(): void {
    this.isOpen = false;
    for (const stream of [this.child.stdin, this.child.stdout, this.child.stderr]) stream.destroy();
  }

  private async readStdout({ feed, receive }: Call, marker: string, deadline: Deadline): Promise<string> {
    await gather(this.stdout.until(marker), MOST_STDOUT_BYTES);
    // Only now has the shell stopped reading ahead.
    const sending = feed?.(this.child.stdin).finally(() => this.child.stdin.end());
    const chunks = this.stdout.until(marker);
    const reading = receive ? receive(deadline.extendedBy(chunks)) : gather(chunks, MOST_STDOUT_BYTES);
    const [output] = await Promise.all([reading, sending]);
    return output?.toString() ?? '';
  }

  private async readStderr(marker: string, complaints: Buffer[]): Promise<Omit<Reply, 'stdout'>> {
    await gather(this.stderr.until(marker), MOST_STDERR_BYTES, complaints);
    complaints.length = 0;
    const stderr = await gather(this.stderr.until(marker), MOST_STDERR_BYTES, complaints);
    return { stderr: stderr.toString(), status: Number(await gather(this.stderr.until(marker), '255'.length)) };
  }
}

class Deadline {
  readonly missed: Promise<never>;
  private timer?: NodeJS.Timeout;

  constructor(seconds: number) {
    this.missed = new Promise((_, reject) => {
      this.timer = setTimeout(() => reject(new Error(`no answer within ${seconds} s`)), seconds * 1000);
    });
  }

  async *extendedBy(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.timer?.refresh();
      yield chunk;
    }
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}

/**
 * During a call a watchdog reads the shell's input. A newline stands it down. If the input ends instead, because the call
 * timed out or the server died, it kills the call's processes, which neither ssh nor sudo would let the server do.
 */
function framed({ script, lasting, feed }: Call, marker: string): string {
  // In halves, so that a shell that traces its commands does not print it.
  const mark = `printf %s%s ${marker.slice(0, 16)} ${marker.slice(16)}`;
  const markBoth = `${mark}; ${mark} >&2`;
  const body = lasting ? `eval ${quote(script)}` : `(eval ${quote(script)})`;
  const report = `gridbroker_status=$?; ${markBoth}; { printf $gridbroker_status; ${mark}; } >&2`;
  if (feed) return `{ ${markBoth}; ${body}; ${report}; exit; }\n`;
  const watchdog = 'exec 9<&0; { read -r _ <&9 || kill -s KILL 0; } >/dev/null 2>&1 & gridbroker_watchdog=$!';
  return `{ ${watchdog}; exec 9<&-; ${markBoth}; ${body} </dev/null; ${report}; wait $gridbroker_watchdog; }\n`;
}
