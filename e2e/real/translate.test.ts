// Each real scheduler takes the output of `translate` as it is, and runs it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { afterAll, describe, expect, test, vi } from 'vitest';
import type { JobFile } from '../../server/model/job-file';
import { translators } from '../../server/translators';
import { EVERY_AWKWARD_PIECE } from '../support/awkward';
import { specOf } from '../support/conversation';
import { MODULE, runAs, SETUP, TESTBED_KINDS, type TestbedKind } from '../support/testbed';

const root = mkdtempSync('/var/tmp/gridbroker-translate-');
afterAll(() => rmSync(root, { recursive: true, force: true }));

const SUBMIT: Record<TestbedKind, string> = { slurm: 'sbatch', sge: 'qsub', torque: 'qsub', condor: 'condor_submit' };

/** Submits the job from a new directory, and returns a function that waits for a file there to hold some text. */
function submit(kind: TestbedKind, file: JobFile) {
  const directory = mkdtempSync(`${root}/${kind}-`);
  mkdirSync(`${directory}/data`);
  writeFileSync(`${directory}/data/in.txt`, 'input\n');
  writeFileSync(`${directory}/job`, translators[kind].translate(specOf({ memory: '500M', time: '5m', ...file }), {}));
  execFileSync('chown', ['griduser', root, directory]);
  runAs('griduser', `${SETUP[kind]}; cd ${directory} && ${SUBMIT[kind]} job`);
  const holds = (name: string, text: string) =>
    vi.waitFor(() => expect(readFileSync(`${directory}/${name}`, 'utf8')).toBe(text), {
      timeout: 200_000,
      interval: 250,
    });
  return { directory, holds };
}

describe.concurrent.each(TESTBED_KINDS)('%s', (kind) => {
  test('runs a command with cpus, inputs and outputs', async () => {
    const command = ['awk', '{ print ENVIRON["BAND"], $0 >"out.txt" }', 'data/in.txt'];
    const file = {
      name: 'fit "spectra"',
      command,
      env: { BAND: "r, 'i'" },
      cpus: 2,
      inputs: ['data/'],
      outputs: ['out.txt'],
    };
    await submit(kind, file).holds('out.txt', "r, 'i' input\n");
  });

  test('passes any text byte for byte', async () => {
    const text = EVERY_AWKWARD_PIECE;
    const command = ['sh', '-c', 'printf "%s\\0" "$VALUE" "$@" >out', 'sh', text, ''];
    await submit(kind, { name: text.slice(0, 200), command, env: { VALUE: text }, outputs: ['o*'] }).holds(
      'out',
      `${text}\0${text}\0\0`,
    );
  });

  test('runs an array of a Grid Engine script, with modules', async () => {
    const script = `#!/bin/bash\n#$ -q elsewhere\necho $GRIDBROKER_INDEX $${MODULE.variable} >out.$SGE_TASK_ID\n`;
    const { holds } = submit(kind, { script, array: '0,7', modules: [MODULE.name], origin: { kind: 'sge' } });
    for (const index of [0, 7]) await holds(`out.${index}`, `${index} ${MODULE.value}\n`);
  });

  test("honours a script's interpreter, and leaves no file of its own", async () => {
    const { directory, holds } = submit(kind, {
      script: '#!/usr/bin/awk -f\n#PBS -q elsewhere\nBEGIN { print "awk" >"out" }',
    });
    await holds('out', 'awk\n');
    await vi.waitFor(() => expect(readdirSync(directory).filter((name) => name.startsWith('.'))).toEqual([]), 60_000);
  });
});
