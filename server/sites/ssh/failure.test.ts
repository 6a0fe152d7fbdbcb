import { expect, test } from 'vitest';
import { LoginError } from '../site';
import { failureOf } from './failure';

test.each([
  ['ada@orion: Permission denied (publickey,gssapi-with-mic).\r\n', 'refused'],
  ['Received disconnect from 192.0.2.1 port 22:2: Too many authentication failures\r\nDisconnected\r\n', 'refused'],
  ['ada@orion: Permission denied (publickey,password).\r\n', 'refused'],
  ['ada@orion: Permission denied (keyboard-interactive).\r\n', 'needsLogin'],
  ['No ED25519 host key is known for orion.\r\nHost key verification failed.\r\n', 'hostKey'],
  ['ssh: connect to host orion port 22: Permission denied\r\n', undefined],
  ['kex_exchange_identification: read: Connection reset by peer\r\n', undefined],
])('%j is %s', (log, state) => {
  const error = failureOf(log, 'orion', true);
  expect(error instanceof LoginError ? error.state : undefined).toBe(state);
});
