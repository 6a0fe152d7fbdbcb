import { expect, test } from 'vitest';
import { readScript } from '../read';
import { readLines, requestOf } from '../read/testing';

const read = (lines: string) => readLines('#PBS', lines);

test.each([
  ['-l walltime=90', { time: '1m30s' }],
  ['-lwalltime=10:00', { time: '10m' }],
  ['-l walltime=1:00:00\n-l walltime=1:02:00:00', { time: '1d2h' }],
  ['-l select=2:ncpus=4:mem=8gb:ngpus=1', { cpus: 8, nodes: 2, memory: '8G', gpus: 1 }],
  ['-l select=2:ncpus=8:mpiprocs=2:ompthreads=4', { cpus: 16, nodes: 2, ranks: 4, env: { OMP_NUM_THREADS: '4' } }],
  ['-l select=64:ncpus=1:mem=2gb', { cpus: 64, ranks: 64, memoryPerCpu: '2G' }],
  ['-l select=4:mem=1gb -l place=scatter', { cpus: 4, nodes: 4, memory: '1G' }],
  ['-l select=2:ncpus=2:mem=1gb,place=pack', { cpus: 4, nodes: 1, ranks: 2, memory: '2G' }],
  ['-l select=ncpus=2:mem=1024', { cpus: 2, memory: '1K' }],
  ['-l select=1:ncpus=2:mem=2gb+2:ncpus=8:mem=4gb', { cpus: 18, nodes: 3, memory: '4G' }],
  ['-l select=1:model=bro -l place=free:excl', { kept: ['-l select=1:model=bro', '-l place=free:excl'] }],
  ['-l ncpus=48,mem=190GB,ngpus=4', { cpus: 48, memory: '190G', gpus: 4 }],
  ['-l mem=1mw', { memory: '8M' }],
  ['-J 0-8:2 -W max_run_subjobs=2', { array: '0-8:2%2' }],
  ['-N fit -q main@server -A p1 -r n', { name: 'fit', partition: 'main', account: 'p1', rerun: false }],
  [`-v "A='x,y',B=z"`, { env: { A: 'x,y', B: 'z' } }],
  ['-Vj oe -k oed -o out -W block=true,umask=022', { kept: ['-W umask=022'] }],
])('PBS: %s', (lines, expected) => {
  expect(read(lines).kind).toBe('pbs');
  expect(requestOf(read(lines))).toEqual(expected);
});

test.each([
  ['-l nodes=1:ppn=4,mem=8gb', { cpus: 4, memory: '8G' }],
  ['-l nodes=2:ppn=4:gpus=1 -l mem=8gb', { cpus: 8, nodes: 2, ranks: 8, memory: '4G', gpus: 1 }],
  ['-l nodes=2:ppn=2:avx,pmem=1gb', { cpus: 4, nodes: 2, ranks: 4, memoryPerCpu: '1G', kept: ['-l nodes=1:avx'] }],
  ['-l nodes=n1:ppn=2+n2:ppn=2', { cpus: 4, nodes: 2, ranks: 4 }],
  ['-l nodes=1:ppn=2:mem=1gb', { cpus: 2, memory: '1G' }],
  ['-l procs=8,mem=16gb', { cpus: 8, ranks: 8, memoryPerCpu: '2G' }],
  ['-l nodes=1:ppn=2,mem=8gb,pmem=1gb,vmem=20gb', { cpus: 2, memory: '8G' }],
  ['-l nodes=1,vmem=20gb,file=1gb', { memory: '20G', disk: '1G' }],
  ['-t 1,3,5-7%2 -l qos=fast -d /scratch/me', { array: '1,3,5-7%2', qos: 'fast', workdir: '/scratch/me' }],
])('Torque: %s', (lines, expected) => {
  expect(read(lines).kind).toBe('torque');
  expect(requestOf(read(lines))).toEqual(expected);
});

test.each([
  ['-l walltime=1-00:00:00', 'line 2: -l walltime=1-00:00:00: "1-00:00:00" is not seconds'],
  ['-l select=1:ncpus=two', '"two" is not a whole number'],
  ['-l select=two', '"two" is neither a count nor name=value'],
  ['-l select=1\n-l nodes=1', 'line 3: select and nodes exclude each other'],
  ['-l nodes=1, mem=1gb', '"mem=1gb" is neither an option nor the value of one'],
])('refuses %s', (lines, message) => {
  expect(() => read(lines)).toThrow(message);
});

test('a backslash continues a directive', () => {
  expect(requestOf(readScript('#PBS -l ncpus=2,\\\nmem=1gb\n#PBS -N a\n'))).toEqual({
    cpus: 2,
    memory: '1G',
    name: 'a',
  });
});

test('directives may be indented, and end at the first command', () => {
  expect(readScript('#PBS -N a\n  #PBS -N b\ntrue\n#PBS -N c\n').job.name).toBe('b');
});
