import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { jobFile } from '../model/job-file';
import { sum } from '../model/lists';
import { GiB } from '../model/units';
import { findGpus } from './machine';
import { type Capacity, Slots } from './slots';

test('slots never give out more than the machine has, nor one GPU twice, and all comes back', () => {
  const whole = { cpus: 8, memoryBytes: 8 * GiB, gpus: ['a', 'b', 'c'].map((id) => ({ id, devices: [] })) };
  const some = fc.integer({ min: 1, max: 5 });
  const steps = fc.array(fc.record({ cpus: some, gibibytes: some, gpus: fc.nat(2), ends: fc.nat(6) }));
  fc.assert(
    fc.property(steps, (all) => {
      const slots = new Slots(whole);
      const taken: Capacity[] = [];
      for (const { cpus, gibibytes, gpus, ends } of all) {
        const slot = slots.take(jobFile.parse({ script: 'true', cpus, memory: `${gibibytes}G`, gpus }));
        if (slot) taken.push(slot);
        const ids = taken.flatMap((one) => one.gpus.map(({ id }) => id));
        expect(new Set(ids).size).toBe(ids.length);
        expect(sum(taken, (one) => one.cpus)).toBeLessThanOrEqual(8);
        expect(sum(taken, (one) => one.memoryBytes)).toBeLessThanOrEqual(8 * GiB);
        for (const ended of taken.splice(ends, 1)) slots.release(ended);
      }
      for (const slot of taken) slots.release(slot);
      expect(slots.take(jobFile.parse({ script: 'true', cpus: 8, memory: '8G', gpus: 3 }))).toEqual(whole);
    }),
  );
});

test("GPUs are read from the driver's files, and only the visible ones are offered", () => {
  const driver = mkdtempSync(`${tmpdir()}/nvidia-`);
  onTestFinished(() => rmSync(driver, { recursive: true }));
  for (const [at, model] of ['NVIDIA A100-PCIE-40GB', 'Tesla T4'].entries()) {
    mkdirSync(`${driver}/0000:0${at}:00.0`);
    const information = `Model: \t\t ${model}\nGPU UUID: \t GPU-${at}\nDevice Minor: \t ${at + 2}\n`;
    writeFileSync(`${driver}/0000:0${at}:00.0/information`, information);
  }
  expect(findGpus(driver, '0,1').map(({ id, type, devices }) => [id, type, devices[0]])).toEqual([
    ['GPU-0', 'a100', '/dev/nvidia2'],
    ['GPU-1', 't4', '/dev/nvidia3'],
  ]);
  expect([findGpus(driver, 'GPU-1').length, findGpus(driver, '').length]).toEqual([1, 0]);
});
