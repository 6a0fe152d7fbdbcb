import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { taskDirectory } from '../../model/launch';
import { keepOutputs } from './keep';

test('keeps an output under its hash, unless it has changed since it was collected', () => {
  const task = { id: 't.1', token: 't', slot: 1, workdir: mkdtempSync(`${tmpdir()}/keep '`) };
  onTestFinished(() => rmSync(task.workdir, { recursive: true }));
  mkdirSync(`${taskDirectory(task)}/work`, { recursive: true });
  const outputs = ['$(same) one', 'changed'].map((path) => {
    writeFileSync(`${taskDirectory(task)}/work/${path}`, path === 'changed' ? 'later' : path);
    return { path, hash: createHash('sha256').update(path).digest('hex'), size: path.length, executable: false };
  });
  spawnSync('sh', { input: keepOutputs([{ task, outputs }]).next().value as string });
  expect(readdirSync(`${task.workdir}/inputs`)).toEqual([outputs[0]!.hash]);
});
