import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../model/errors';
import { jobFile } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import { detectFormat, readScript } from '.';
import { quoteWord, splitWords } from './directives';

test.each([
  ['name: x\nscript: |\n  #SBATCH -n 2\n  queue\n  a=1', undefined, 'document'],
  ['# a job\n{"command": ["true"]}', undefined, 'document'],
  ['name fit\ncommand: [true]', 'job.txt', 'document'],
  ['echo hi', 'job.YML', 'document'],
  ['echo hi', undefined, 'shell'],
  ['#!/usr/bin/env python3\ntry:\n  pass', undefined, 'shell'],
  ['#!/bin/sh\ncat >x <<EOF\nexecutable = x\nqueue\nEOF', undefined, 'shell'],
  ['#!/bin/sh\nn=1\nqueue add $n', undefined, 'shell'],
  ['#!/bin/sh\n#SBATCH -n 2\ntrue', 'job.sub', 'slurm'],
  ['#!/bin/sh\necho $SLURM_ARRAY_TASK_ID', undefined, 'slurm'],
  ['#!/bin/sh\nsrun ./a', undefined, 'slurm'],
  ['#$ -cwd\ncat <<EOF\n#SBATCH -n 2\nEOF', undefined, 'sge'],
  ['#SBATCH -n 2\n#PBS -l nodes=2\ntrue', undefined, 'slurm'],
  ['#SBATCH -n 2\n#PBS -l nodes=2\ntrue', 'a.pbs', 'torque'],
  ['#PBS -N a\necho $PBS_ARRAYID', undefined, 'torque'],
  ['#PBS -l nodes=1 -J 1-3\ntrue', undefined, 'pbs'],
  ['Executable=x\nQueue', 'job.sh', 'condor'],
  ['# two steps\nJob A a.sub\nJob B b.sub\nParent A Child B', undefined, 'dagman'],
])('%j as %s is %s', (text, file, format) => {
  expect(detectFormat(text, file)).toBe(format);
});

test('a plain script is a job, named after its file, whose files all come back', () => {
  const { kind, job } = readScript('echo hi\n', { file: 'work/hello.sh' });
  expect({ kind, job }).toEqual({ kind: 'shell', job: { name: 'hello.sh', script: 'echo hi\n', outputs: ['*'] } });
});

test('a file from Windows gives the same job', () => {
  const script = '#!/bin/bash\n#SBATCH --mem=2G\necho hi\n';
  expect(readScript(`\uFEFF${script.replaceAll('\n', '\r\n')}`)).toEqual(readScript(script));
});

test('a given kind decides between the directives of two systems, and the others are named', () => {
  const { job, notes } = readScript('#SBATCH -c 2\n#$ -pe smp 4\n#BSUB -n 8\ntrue', { kind: 'sge' });
  expect(job.cpus).toBe(4);
  expect(notes).toContain('-c 2 (line 1), BSUB -n 8 (line 3): not read, being for another scheduler');
});

test.each([
  ['time /usr/bin/srun ./a && scontrol show job', ['srun', 'scontrol']],
  ['RUN="srun -n 2"; $RUN ./a', ['srun']],
  ['echo "$(scontrol show hostnames)"', ['scontrol']],
  ['# srun ./a\necho "start with sbatch job.sh"; ./srun.sh >srun.log # srun', []],
  ['if command -v srun; then srun ./a; else ./a; fi', []],
])('%j calls %j', (body, programs) => {
  expect(readScript(`#SBATCH -n 2\n${body}`).job.origin?.programs).toEqual(programs);
});

test.each([
  ['JOB A a.sub', 'f: is a DAGMan file'],
  [' \n', 'f: is empty'],
  ['true\n\0', 'f:2: is not UTF-8 text'],
  ['#SBATCH -c 2\n#SBATCH -t x', 'f:2: --time=x'],
])('refuses %j', (text, message) => {
  expect(() => readScript(text, { file: 'f' })).toThrow(message);
});

test('refuses a file past the limit', () => {
  expect(() => readScript('x'.repeat(LIMITS.documentBytes + 1))).toThrow('is larger than');
});

test('quoted words split into themselves', () => {
  const word = fc.string({ unit: fc.constantFrom(...`a "'\\#\t`) });
  fc.assert(
    fc.property(fc.array(word), (words) => {
      expect(splitWords(words.map(quoteWord).join(' '))).toEqual(words);
    }),
  );
});

test('any text gives a valid job or an InputError', () => {
  const pieces = `\n#SBATCH |\n#PBS |\n#$ |\nqueue |\nexecutable=|\narguments=|\nrequest_memory=|\nif |\nendif|-l |-t |-pe |-N |-v |--mem=|--gres=gpu:|select=|nodes=|ncpus=|h_vmem=|$(|$INT(|$$(| in |(|)|"|'|\\|:|,|+|-|=| |0|2|G|a`;
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces.split('|')), maxLength: 12 }), (text) => {
      try {
        jobFile.parse(readScript(text).job);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 1000 },
  );
});
