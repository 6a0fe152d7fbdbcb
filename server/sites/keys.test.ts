import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { privateKeyFile, publicKey, removeKey } from './keys';

test('a login has one private key until it is removed', async () => {
  const data = mkdtempSync(`${tmpdir()}/keys-`);
  onTestFinished(() => rmSync(data, { recursive: true }));
  const [first, raced, other] = await Promise.all([publicKey(data, 1), publicKey(data, 1), publicKey(data, 2)]);
  expect(first).toMatch(/^ssh-ed25519 \S+ gridbroker$/);
  expect(raced).toBe(first);
  expect(other).not.toBe(first);
  expect(statSync(await privateKeyFile(data, 1)).mode & 0o777).toBe(0o600);
  await removeKey(data, 1);
  expect(readdirSync(`${data}/keys`)).toEqual(['2']);
});
