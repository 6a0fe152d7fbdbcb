import { expect, test } from 'vitest';
import { readScript } from '../read';
import { readLines, requestOf } from '../read/testing';

const read = (lines: string) => readLines('#SBATCH', lines, { env: { TOKEN: 'a,b' } });

test.each([
  ['-t 90', { time: '1h30m' }],
  ['-t 30:15', { time: '30m15s' }],
  ['--time 2-12', { time: '2d12h' }],
  ['--time=1-2:3', { time: '1d2h3m' }],
  ['--time=100:00:01', { time: '4d4h1s' }],
  ['--time=UNLIMITED', {}],
  ['--mem=1000', { memory: '1000M' }],
  ['--mem 2gb\n--mem=3G', { memory: '3G' }],
  ['--mem-per-cpu=2G -c4', { cpus: 4, memoryPerCpu: '2G' }],
  ['--mem=0', { kept: ['--mem=0'] }],
  ['-N 2 --ntasks-per-node=4 -c 3 --mem=8G', { cpus: 24, nodes: 2, ranks: 8, memory: '8G' }],
  ['-n 8', { cpus: 8, ranks: 8 }],
  ['-N1 -n8', { cpus: 8, nodes: 1, ranks: 8 }],
  ['-N 3 -c 2', { cpus: 6, nodes: 3 }],
  ['-N 2-4', { cpus: 2, nodes: 2 }],
  ['-N 2 -n 1', {}],
  ['-n 10 --tasks-per-node 4', { cpus: 10, nodes: 3, ranks: 10 }],
  ['--gres=gpu', { gpus: 1 }],
  ['--gres=gpu:a100:2,lscratch:10', { gpus: 'a100:2', kept: ['--gres=lscratch:10'] }],
  ['-N 2 -G 8', { cpus: 2, nodes: 2, gpus: 4 }],
  ['--gpus=2 --gpus-per-task=1', { cpus: 2, nodes: 1, ranks: 2, gpus: 2 }],
  ['--gpus-per-node=2 --cpus-per-gpu=3 --mem-per-gpu=1G', { cpus: 6, gpus: 2, memory: '2G' }],
  ['-a 5', { array: '5-5' }],
  ['--array=0-10:2,15%3', { array: '0-10:2,15%3' }],
  ['--job "a b" --part gpu --acco=p1 -q high # -c 9', { name: 'a b', partition: 'gpu', account: 'p1', qos: 'high' }],
  ['-p short,long', { partition: 'short' }],
  ['-D /scratch/me --tmp=2G', { workdir: '/scratch/me', disk: '2G' }],
  ['--no-requeue', { rerun: false }],
  ['--no-requeue\n--requeue', {}],
  ['--export=ALL,A=1,TOKEN,UNSET', { env: { A: '1', TOKEN: 'a,b' } }],
  ['-C "a|b c" --exclusive --plugin x', { kept: ['--constraint="a|b c"', '--exclusive', '--plugin=x'] }],
  ['-o out -e err -H -W -M other -D logs --signal=B:USR1@60 -d singleton', {}],
])('%s', (lines, expected) => {
  expect(requestOf(read(lines))).toEqual(expected);
});

test.each([
  ['-t soon', 'line 2: --time=soon: "soon" is not minutes'],
  ['-c 2\n--mem=lots', 'line 3: --mem=lots: "lots" is not a size'],
  ['--mem=1G\n--mem-per-cpu=1G', 'line 3: --mem and --mem-per-cpu exclude each other'],
  ['-n 2 cores', '"cores" is neither an option nor the value of one'],
  ['--ntask=2', '--ntask may mean --ntasks or'],
  ['--cpus-per-tasks=2', 'did you mean --cpus-per-task?'],
  ['--memory=2G', 'did you mean --mem?'],
  ['–mem=2G', 'typographic dash'],
  ['-J "open', 'a quote is open'],
  ['--mem', '--mem needs a value'],
  ['-c 2\n-a 9-1', 'line 3: array: 9-1 ends before it starts'],
  ['-n 1\nhetjob\n-n 2', 'line 3: a heterogeneous job'],
])('refuses %s', (lines, message) => {
  expect(() => read(lines)).toThrow(message);
});

test('directives that are indented or follow a command are not read, and the user is told', () => {
  const imported = readScript(
    '#!/bin/sh\n#SBATCH -c 2\n\n # note\n  #SBATCH -c 3\n##SBATCH -c 4\nset -e\n#SBATCH -c 5\n',
  );
  expect(imported.job.cpus).toBe(2);
  expect(imported.notes.join('\n')).toMatch(/-c 3 \(line 5\).*indented\n-c 5 \(line 8\).*after the first command/);
});

test('says what it keeps and what it leaves out', () => {
  const notes = read('-o out.txt\n--exclusive').notes.join('\n');
  expect(notes).toContain('--output=out.txt (line 2): left out');
  expect(notes).toContain('--exclusive (line 3): no counterpart; kept on Slurm only');
});
