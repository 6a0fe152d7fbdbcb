import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, normalize } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { arrayIndices } from '../../model/array';
import { jobFile } from '../../model/job-file';
import { readScript } from '../read';
import { requestOf } from '../read/testing';
import { quoteAll } from '../shell';

const FILES: Record<string, string> = { 'rows.csv': '\uFEFFa, 1 2\r\n\r\nb,3\r\n', 'common.sub': 'request_cpus = 3' };
const read = (text: string) =>
  readScript(text, {
    env: { WHO: 'ada' },
    files: { read: (path) => FILES[path]!, match: () => ['y.dat', 'dir/', 'x.dat'] },
  });

/** What each job prints. The executable is not marked as one, and each other input holds its own path. */
function outputs(lines: string, program = `for word; do printf '[%s]' "$word"; done`): string[] {
  const spec = jobFile.parse(read(`executable = bin/show.sh\n${lines}`).job);
  return (spec.array ? arrayIndices(spec.array) : [undefined]).map((index) => {
    const cwd = mkdtempSync(join(tmpdir(), 'submit-file-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    for (const input of spec.inputs) {
      const path = join(cwd, input.replace(/\/$/, '/inner'));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, input === 'bin/show.sh' ? `#!/bin/sh\n${program}` : `${normalize(input)};`);
    }
    const env = { PATH: process.env.PATH, ...spec.env, GRIDBROKER_INDEX: index?.toString(), GRIDBROKER_JOB: '41.0' };
    const script = spec.script ?? `${spec.setup}\n${quoteAll(spec.command!)}`;
    return execFileSync('sh', ['-c', script], { cwd, env, encoding: 'utf8' });
  });
}

test.each([
  [
    `arguments = "'two words' 'it''s' ""q"" '' back\\slash $HOME;*"\nqueue`,
    [`[two words][it's]["q"][][back\\slash][$HOME;*]`],
  ],
  [`arguments = one \\"two\\" 'a b'\nqueue`, [`[one]["two"]['a][b']`]],
  ['arguments = a \\\n# skipped\n  b\nqueue', ['[a][b]']],
  ['arguments = $(Cluster).$(Process)\nqueue 2', ['[41.0]', '[41.1]']],
  ['arguments = $(ProcId)\nqueue', ['[0]']],
  ['Arguments = $(A) $(none) $(none:d) $(DOLLAR)(A) $ENV(WHO)\na = 1\na = $(a)2\nqueue', ['[12][d][$(A)][ada]']],
  [
    'n = $(Process) + 1\narguments = $INT(n,%03d) $$([$(Process)*2]) $CHOICE(Process,x,y)\nqueue 2',
    ['[001][0][x]', '[002][2][y]'],
  ],
  [
    'f = /a/b/c.tar.gz\narguments = $Fn(f) $Fx(f) $Fp(f) $Fdb(f) $BASENAME(f)\nqueue',
    ['[c.tar][.gz][/a/b/][b][c.tar.gz]'],
  ],
  ['arguments = $RANDOM_INTEGER(7,7)\nqueue', ['[7]']],
  ['arguments = $(x) $(Step)\nqueue 2 x in (a, b)', ['[a][0]', '[a][1]', '[b][0]', '[b][1]']],
  ['arguments = $(Item) $(ItemIndex)\nqueue in [1::2] a b c d', ['[b][1]', '[d][3]']],
  ['arguments = $(b) $(a)\nqueue a,b from (\n x y z\n# no\n p,q\n)', ['[y][z][x]', '[q][p]']],
  ['arguments = $(b) $(a)\nqueue a, b from rows.csv', ['[1][2][a]', '[3][b]']],
  ['queue arguments from (\na b\nc\n)', ['[a][b]', '[c]']],
  ['arguments = $(args) b\nargs = a\nqueue', ['[a][b]']],
  ['arguments = $(f)\nqueue f matching files *', ['[x.dat]', '[y.dat]']],
  ['arguments = a\nqueue\narguments = b$(Process)\nqueue 2\narguments = c', ['[a]', '[b1]', '[b2]']],
  [
    'if defined x\narguments = a\nelif 2 > 1\nif false\nx = 1\nendif\narguments = b$(x)\nelse\narguments = c\nendif\nqueue',
    ['[b]'],
  ],
])('runs %j', (lines, expected) => {
  expect(outputs(lines)).toEqual(expected);
});

test.each([
  [`environment = "A='x y' B=''''"\nqueue`, ["x y|'"]],
  ['environment = A=x y; B="q"\nqueue', ['x y|"q"']],
  ['environment = "A=$(Process)"\nqueue 2', ['0|', '1|']],
  ['getenv = WHO\nenvironment = "A=1"\nqueue', ['1|ada']],
])('sets %j', (lines, expected) => {
  expect(outputs(lines, 'printf %s "$A|$B$WHO"')).toEqual(expected);
});

test.each([
  ['transfer_input_files = a/in$(Process), b/\nqueue 2', 'cat in? inner', ['a/in0;b/;', 'a/in1;b/;']],
  [
    'initialdir = $(d)\ntransfer_input_files = ../c/x\ninput = in\nqueue d in p q',
    'cat - x',
    ['p/in;c/x;', 'q/in;c/x;'],
  ],
  ['transfer_input_files = a/b/in\npreserve_relative_paths = true\nqueue', 'cat a/b/in; ls in 2>&- || :', ['a/b/in;']],
])('puts inputs where HTCondor would: %j', (lines, program, expected) => {
  expect(outputs(lines, program)).toEqual(expected);
});

test.each([
  ['request_memory = 100\nrequest_disk = 100', { memory: '100M', disk: '100K' }],
  ['RequestCpus = 2 * 2\nrequest_memory = 1.5 GB\nrequest_gpus = 1', { cpus: 4, memory: '1536M', gpus: 1 }],
  ['request_memory = ifThenElse(MemoryUsage =!= undefined, MemoryUsage * 2, 2048)', { memory: '2G' }],
  ['request_memory = MemoryUsage', { kept: ['request_memory = MemoryUsage'] }],
  ['request_memory = 1G\nqueue\nrequest_memory = 3G\nqueue\nrequest_memory = 2G', { memory: '3G', array: '0-2' }],
  ['queue request_cpus in 3 2', { cpus: 3, array: '0-2' }],
  ['universe = parallel\nmachine_count = 4\nrequest_cpus = 2', { cpus: 8, ranks: 4, mpi: true }],
  ['batch_name = "a b"\nmax_retries = 3\naccounting_group = g.x', { name: 'a b', retries: 3, account: 'g.x' }],
  ['allowed_job_duration = 60 * 60', { time: '1h' }],
  ['+MaxRuntime = 60', { time: '1m', kept: ['+MaxRuntime = 60'] }],
  ['include : common.sub', { cpus: 3 }],
  [
    'requirements = OpSys == "LINUX" && HasFoo',
    { requirements: '(OpSys == "LINUX")', kept: ['requirements = (HasFoo)'] },
  ],
  ['g = x\n+Group = "$(g)"\n+Tag = $(Process)', { kept: ['+Group = "x"'] }],
  ['output = o\nlog = l\nhold = true\non_exit_hold = true\nperiodic_release = true', {}],
])('%j', (lines, expected) => {
  expect(requestOf(read(`executable = /bin/true\n${lines}\nqueue`))).toEqual({ needs: ['/bin/true'], ...expected });
});

test('a plain job is a command, with its executable among the inputs', () => {
  const text = 'docker_image = python:3\nexecutable = run.sh\ntransfer_input_files = https://example.org/d.gz\n';
  expect(read(`${text}transfer_output_files = out, log.txt\narguments = -v\nqueue 1`).job).toMatchObject({
    command: ['./run.sh', '-v'],
    inputs: ['run.sh'],
    outputs: ['out', 'log.txt'],
    image: 'docker://python:3',
    setup: ['curl -fsSL -o ./d.gz https://example.org/d.gz', expect.stringContaining('chmod')],
    origin: { programs: ['curl'] },
  });
});

test.each([
  ['', 'queues no job'],
  ['queue 0', 'queues no job'],
  ['queue 100001', 'line 2: queues more than the limit'],
  ['queue x in (\na', 'line 2: no line with ) ends this list'],
  ['queue x from ls |', 'commands are not run at submission'],
  ['request_memory 4G\nqueue', 'line 2: "request_memory 4G" is neither'],
  ['request_memory = 4 gigs\nqueue', 'line 2: request_memory = 4 gigs: "4 gigs" is not a size'],
  ['arguments = a "b"\nqueue', 'line 2: arguments = a "b": write a double quote as'],
  [`arguments = "it's"\nqueue`, 'a single quote is open'],
  ['a = $(b)\nb = $(a)\narguments = $(a)\nqueue', 'refer to each other without end'],
  ['arguments = $$(Unheard)\nqueue', 'known only to an HTCondor pool'],
  ['universe = grid\nqueue', 'this universe has no counterpart'],
  ['transfer_input_files = $(f)\nqueue f in in, a/in', 'two inputs are both named "in"'],
  ['if true\nqueue', 'line 2: this "if" has no "endif"'],
])('refuses %j', (lines, message) => {
  expect(() => read(`executable = x\n${lines}`)).toThrow(message);
});

test('says so when it has no way to read a list from a file', () => {
  expect(() => readScript('executable = x\nqueue a from list.txt')).toThrow(
    'line 2: queue a from list.txt: this needs',
  );
});
