import { expect, test } from 'vitest';
import { readScript } from '../read';
import { readLines, requestOf } from '../read/testing';

const read = (lines: string) => readLines('#$', lines);

test.each([
  ['-l h_rt=90', { time: '1m30s' }],
  ['-l h_rt=2:0:0,s_rt=1:55:0', { time: '2h' }],
  ['-l s_rt=:30:', { time: '30m' }],
  ['-pe smp 4 -l h_vmem=2G', { cpus: 4, memoryPerCpu: '2G' }],
  ['-l h_vmem=1g', { memoryPerCpu: '1000000000B' }],
  ['-l h_vmem=2048', { memoryPerCpu: '2K' }],
  ['-l h_vmem=1G\n-l h_vmem=1.5G', { memoryPerCpu: '1536M' }],
  ['-l mem_free=9G,h_vmem=4G', { memoryPerCpu: '4G' }],
  ['-l rmem=2G -l mem=3G', { memoryPerCpu: '3G' }],
  ['-pe openmp 4-8', { cpus: 4 }],
  ['-pe openmpi 16', { cpus: 16, ranks: 16 }],
  ['-pe smp 4 -l gpu=1', { cpus: 4, gpus: 4 }],
  ['-pe omp 8 -l gpus=1,mem_per_core=.5G', { cpus: 8, gpus: 1, memoryPerCpu: '512M' }],
  ['-pe smp 3 -l gpu=0.333333', { cpus: 3, gpus: 1 }],
  ['-t 2-10:2 -tc 3', { array: '2-10:2%3' }],
  ['-t 7', { array: '7-7' }],
  ['-t 1:10', { array: '1-10' }],
  ['-N fit -q all.q@node1 -A p1 -r no', { name: 'fit', partition: 'all.q', account: 'p1', rerun: false }],
  ['-wd $HOME/run', { workdir: '~/run' }],
  ['-wd /tmp -cwd', {}],
  ['-v A=1,B=2\n-v C=3', { env: { A: '1', B: '2', C: '3' } }],
  ['-N old -l h_rt=60\n-clear\n-N new', { name: 'new' }],
  ['-soft -l h_vmem=9G -hard -l arch=x,h_rt=60', { time: '1m', kept: ['-soft -l h_vmem=9G -hard', '-l arch=x'] }],
  ['-cwd -V -j y -o out -notify -sync y -h # -N no', {}],
])('%s', (lines, expected) => {
  expect(requestOf(read(lines))).toEqual(expected);
});

test.each([
  ['-l h_rt=10:00', 'line 2: -l h_rt=10:00: "10:00" is neither seconds nor H:MM:SS'],
  ['-cwd\n-l h_vmem=big', 'line 3: -l h_vmem=big: "big" is not a size'],
  ['-pe smp', '-pe needs a value'],
  ['-pe smp many', 'expected a name and a number of slots'],
])('refuses %s', (lines, message) => {
  expect(() => read(lines)).toThrow(message);
});

test('directives count anywhere, but a variable in a comment is none', () => {
  expect(readScript('#$ -N first\ntrue\n#$HOME/bin/tool -x\n#$ -N last\n').job.name).toBe('last');
});

test.each([
  ['#!/bin/sh\n#$ -S /bin/bash\n', '#!/bin/bash\n#$ -S /bin/bash\n'],
  ['#!/bin/bash -l\n#$ -S /bin/bash\n', '#!/bin/bash -l\n#$ -S /bin/bash\n'],
  ['#$ -S /usr/bin/perl\n', '#!/usr/bin/perl\n#$ -S /usr/bin/perl\n'],
])('-S chooses the interpreter of %j', (script, expected) => {
  expect(readScript(script).job.script).toBe(expected);
});
