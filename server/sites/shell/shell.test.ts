import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { Readable, type Writable } from 'node:stream';
import fc from 'fast-check';
import { afterAll, afterEach, expect, test } from 'vitest';
import { Frames, gather } from './frames';
import type { Route, ShellCommand } from './route';
import { Shell } from './shell';
import { Shells } from './shells';

const scratch = mkdtempSync(`${tmpdir()}/shell-`);
const opened: { close(): void }[] = [];
afterEach(() => {
  for (const shell of opened.splice(0)) shell.close();
});
afterAll(() => rmSync(scratch, { recursive: true }));

function commandFor(login: string): ShellCommand {
  return { argv: ['sh', '-c', login], env: { PATH: process.env.PATH, HOME: scratch }, cwd: scratch };
}

function shellFor(login = 'exec sh') {
  const shell = new Shell(commandFor(login));
  opened.push(shell);
  return shell;
}

function shellsFor(setup?: string) {
  const shells = new Shells({ command: async () => commandFor('exec sh') } as Route, setup);
  opened.push(shells);
  return shells;
}

test('frames are the same however the stream is cut', async () => {
  const part = fc.string({ unit: fc.constantFrom('<', 'm', 'x') });
  await fc.assert(
    fc.asyncProperty(fc.array(part), fc.integer({ min: 1, max: 9 }), async (parts, size) => {
      const text = parts.map((each) => `${each}<mm>`).join('');
      const chunks = (text.match(new RegExp(`.{1,${size}}`, 'g')) ?? []).map((chunk) => Buffer.from(chunk));
      const frames = new Frames(Readable.from(chunks));
      for (const each of parts) expect(`${await gather(frames.until('<mm>'), 100)}`).toBe(each);
      await expect(gather(frames.until('<mm>'), 100)).rejects.toThrow('closed');
    }),
  );
});

test.each(['sh', 'bash --posix'])(
  '%s gives exact replies after a greeting, whatever a script does',
  async (program) => {
    const shell = shellFor(`printf hello; echo news >&2; exec ${program}`);
    const script = 'printf out; printf err >&2; cat; x=1; cd /; exit 7';
    expect(await shell.run({ script }, 20)).toEqual({ status: 7, stdout: 'out', stderr: 'err' });
    expect((await shell.run({ script: "if 'then" }, 20)).status).not.toBe(0);
    expect((await shell.run({ script: 'set -x; echo "$x$PWD"; wait' }, 20)).stdout).toBe(`${scratch}\n`);
  },
);

test('a time-out ends the processes of the call, even where the server cannot signal them', async () => {
  const shell = shellFor('setsid -w sh');
  await shell.run({ script: 'mkfifo never' }, 20);
  const hung = shell.run({ script: "sh -c 'echo $$ >pid; echo stuck >&2; exec cat never'" }, 2);
  await expect(hung).rejects.toThrow('no answer within 2 s: stuck');
  const stat = `/proc/${readFileSync(`${scratch}/pid`, 'utf8').trim()}/stat`;
  await expect
    .poll(() => existsSync(stat) && !readFileSync(stat, 'utf8').includes(') Z'), { timeout: 20_000 })
    .toBe(false);
});

test('an endless reply is refused', async () => {
  await expect(shellFor().run({ script: 'yes >&2' }, 20)).rejects.toThrow('the reply is longer than');
});

test('input that a script leaves unread is never run', async () => {
  const feed = async (stdin: Writable) => void stdin.write('touch ran\n'.repeat(1000));
  const shell = shellFor('sh; touch ended');
  expect((await shell.run({ script: 'exit 3', feed }, 20)).status).toBe(3);
  await expect.poll(() => existsSync(`${scratch}/ended`), { timeout: 20_000 }).toBe(true);
  expect(existsSync(`${scratch}/ran`)).toBe(false);
});

test('a shell that cannot start says why', async () => {
  await expect(shellFor('echo account expired >&2').run({ script: ':' }, 20)).rejects.toThrow('account expired');
  await expect(new Shell({ ...commandFor(''), argv: ['absent'] }).run({ script: ':' }, 20)).rejects.toThrow('ENOENT');
});

test('setup runs once for a shell, and neither its chatter nor its options reach a reply', async () => {
  const shells = shellsFor('set -eux; echo once >>setups; echo loaded; echo export A=1 >vars; source ./vars # end');
  for (const lane of ['control', 'look'] as const) {
    const reply = await shells.run(lane, { script: 'false; echo $A $LC_ALL$UNSET' });
    expect(reply).toEqual({ status: 0, stdout: '1 C\n', stderr: '' });
  }
  expect(readFileSync(`${scratch}/setups`, 'utf8')).toBe('once\n');
});

test.each(['echo no licence >&2; false', 'echo no licence >&2; exit 1'])('the setup "%s" is named', async (setup) => {
  await expect(shellsFor(setup).run('control', { script: ':' })).rejects.toThrow(/setup failed.*no licence/);
});

test('transfers that hang leave room for status, within ten shells', async () => {
  const shells = shellsFor();
  const script = 'until [ -e go ]; do sleep 0.05; done; echo $$';
  const lanes = ['transfer', 'look', 'submit'] as const;
  const waiting = lanes.flatMap((lane) => Array.from({ length: 8 }, () => shells.run(lane, { script })));
  waiting.push(...Array.from({ length: 8 }, () => shells.run('control', { script: 'touch go; echo $$' })));
  expect(new Set((await Promise.all(waiting)).map(({ stdout }) => stdout)).size).toBeLessThan(10);
});
