import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { quoteAll } from '../../translators/shell';
import type { Environment } from '../shell/route';

/** Sends its prompt to the socket and prints what comes back. */
const CLIENT = `const [, path, prompt] = process.argv;
require('node:net').connect(path).end(prompt).pipe(process.stdout);`;

export type Ask = (prompt: string) => Promise<string>;

export interface Askpass {
  /** Makes ssh put its prompts to us. */
  env: Environment;
  close(): Promise<void>;
}

/**
 * Answers pass through a private socket, never through a file or an argument. When `ask` fails, ssh is left waiting and
 * `abandon` must end it: it would send an empty answer otherwise, which the site counts as a wrong one.
 */
export async function openAskpass(directory: string, ask: Ask, abandon: (reason: unknown) => void): Promise<Askpass> {
  // A socket's path may be only about a hundred bytes long.
  const scratch = await mkdtemp('/tmp/gridbroker-');
  const path = join(scratch, 'askpass');
  const program = join(directory, 'askpass');
  const script = `#!/bin/sh\nexec ${quoteAll([process.execPath, '-e', CLIENT, '--', path])} "$1"\n`;
  await writeFile(program, script, { mode: 0o700 });

  const sockets: Socket[] = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const prompt: Buffer[] = [];
    sockets.push(socket);
    socket.on('error', abandon);
    socket.on('data', (chunk: Buffer) => prompt.push(chunk));
    socket.on('end', () => ask(Buffer.concat(prompt).toString()).then((answer) => socket.end(`${answer}\n`), abandon));
  });
  await once(server.listen(path), 'listening');
  return {
    // Before version 8.4, ssh uses the program only when there is a display.
    env: { SSH_ASKPASS: program, SSH_ASKPASS_REQUIRE: 'force', DISPLAY: 'none' },
    async close() {
      for (const socket of sockets) socket.destroy();
      server.close();
      await rm(scratch, { recursive: true, force: true });
    },
  };
}
