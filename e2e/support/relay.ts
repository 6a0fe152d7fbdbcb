import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import { LOGIN_NODE, SSH, watchSshLog } from './testbed';

/** A port on which the testbed's sshd answers with these settings changed. */
export async function sshdWith(...settings: string[]): Promise<number> {
  const words = [
    '-i',
    '-E',
    '/dev/null',
    '-f',
    `${LOGIN_NODE}/sshd_config`,
    ...settings.flatMap((each) => ['-o', each]),
  ];
  const server = createServer({ pauseOnConnect: true }, (client) => {
    spawn(`${LOGIN_NODE}/gridbroker-sshd`, words, { stdio: [client, client, 'ignore'] });
    client.destroy();
  });
  await once(server.listen(0, SSH.host), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

type Direction = 'sent' | 'received';

/** A way to sshd that counts its connections and can drop them. */
export async function relayTo(port: number) {
  const sockets: Socket[] = [];
  const ports: number[] = [];
  const log = watchSshLog();
  const traffic = new EventEmitter<Record<Direction, [Buffer]>>();
  const server = createServer((client) => {
    const upstream = connect(port, SSH.host, () => ports.push(upstream.localPort!));
    client.pipe(upstream).pipe(client);
    client.on('data', (chunk) => traffic.emit('sent', chunk));
    upstream.on('data', (chunk) => traffic.emit('received', chunk));
    for (const socket of [client, upstream]) sockets.push(socket.on('error', () => {}));
  });
  await once(server.listen(0, SSH.host), 'listening');
  const relayPort = (server.address() as AddressInfo).port;
  const drop = () => {
    for (const socket of sockets) socket.destroy();
  };
  const close = () => {
    server.close();
    drop();
  };
  onTestFinished(close);
  return {
    port: relayPort,
    hostKey: readFileSync(SSH.knownHostsFile, 'utf8')
      .split('\n')[0]!
      .replace(/\]:\d+/, `]:${relayPort}`),
    connections: () => ports.length,
    logged: (pattern: RegExp) =>
      log().filter((line) => pattern.test(line) && ports.some((each) => line.includes(`port ${each}`))),
    drop,
    /** Drops them once, when this many more bytes have passed. */
    async dropAfter(bytes: number, direction: Direction): Promise<void> {
      for (let left = bytes; left > 0; ) left -= (await once(traffic, direction))[0].length;
      drop();
    },
    close,
  };
}
