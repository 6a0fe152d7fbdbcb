import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { StoredFile } from '../model/job';
import { type Launch, launchDirectory, taskDirectory } from '../model/launch';
import { CLAIM_TAKEN } from '../model/native';
import type { ResourceFile } from '../model/resource';
import { openSite } from './open';
import { isWhollyStored, type Site } from './site';
import { launchOf, optionsFor, TestFiles, taskOf } from './testing';

const data = mkdtempSync('/tmp/sites-data-');
const shared = mkdtempSync('/tmp/sites-work-');
const workdir = `${shared}/work`;
const isRoot = process.getuid?.() === 0;
const files = new TestFiles(data);
const sites: Site[] = [];
let site: Site;

function open(file: Partial<ResourceFile> = {}) {
  sites.push(openSite(optionsFor({ name: 'local', kind: 'local', workdir, ...file }, data)));
  return sites.at(-1)!;
}

beforeAll(async () => {
  vi.stubEnv('DATABASE_URL', 'secret');
  chmodSync(shared, 0o777);
  site = open();
  await site.survey();
});

afterAll(async () => {
  await Promise.all(sites.map((each) => each.close()));
  execFileSync('chmod', ['-R', 'u+rwx', shared]);
  for (const directory of [data, shared]) rmSync(directory, { recursive: true });
});

async function finish(launch: Launch) {
  await site.stage(launch, files);
  expect(await site.submit(launch)).toMatchObject({ result: 'accepted' });
  const tasks = launch.jobs.map((_, at) => taskOf(launch, at + 1));
  const ended = async () => [...(await site.marks(tasks)).values()].every(({ exit }) => exit);
  await expect.poll(ended, { timeout: 20_000 }).toBe(true);
  return launch;
}

const run = (script: string, inputs: StoredFile[] = []) => finish(launchOf(workdir, { script }, inputs));

async function collect(launch: Launch, patterns: string[]) {
  const task = taskOf(launch);
  const result = (await site.collect([task], patterns, files)).get(task.id)!;
  return { ...result, texts: Object.fromEntries(result.outputs.map((file) => [file.path, files.text(file)])) };
}

describe('the account', () => {
  test('is never root, has a private work directory, and says whether it sees the data', async () => {
    const survey = await site.survey();
    expect(survey).toMatchObject({ workdir, readsServerData: !isRoot, attributes: { OpSys: 'LINUX' } });
    expect(survey.user).not.toBe('root');
    expect(survey.freeDiskBytes).toBeGreaterThan(0);
    expect(statSync(workdir).mode & 0o777).toBe(0o700);
    await expect(open({ runAs: 'root' }).survey()).rejects.toThrow('never run as root');
    await expect(open({ runAs: 'no-such-account' }).survey()).rejects.toThrow('no account named no-such-account');
  });

  test("gets none of the server's secrets", async () => {
    const { logs } = await collect(await run('env'), []);
    expect(files.text(logs.stdout)).toContain('PATH=');
    expect(files.text(logs.stdout)).not.toContain('DATABASE_URL');
  });

  test('finds what jobs need, and takes their names as text', async () => {
    const found = await site.probe([
      { kind: 'path', name: '/etc/passwd' },
      { kind: 'directory', name: '/etc/passwd' },
      { kind: 'directory', name: '~' },
      { kind: 'path', name: `/$(touch ${shared}/ran)\n` },
      { kind: 'program', name: 'tar' },
      { kind: 'program', name: 'no-such-program' },
      { kind: 'module', name: 'no-such-module' },
    ]);
    expect(found).toEqual([true, false, true, false, true, false, false]);
    expect(existsSync(`${shared}/ran`)).toBe(false);
  });

  test('has an image only where it has Apptainer too', async () => {
    const images = ['/etc/passwd', 'docker://debian', '/no/such.sif'].map((name) => ({ kind: 'image' as const, name }));
    expect(await open({ setup: 'apptainer() { :; }' }).probe(images)).toEqual([true, true, false]);
    expect(await open({ setup: 'PATH=/none' }).probe(images)).toEqual([false, false, false]);
  });

  test('has a launch rejected whose files it cannot write', async () => {
    expect(await site.submit(launchOf('/proc/none', { script: 'true' }))).toMatchObject({
      result: 'rejected',
      reason: expect.stringContaining('cannot write to /proc/none'),
    });
  });
});

describe('inputs', () => {
  test('are sent once for launches at the same time and later, and again if they vanish', async () => {
    const input = files.add('in.bin', randomBytes(3_000_000));
    const stage = () => site.stage(launchOf(workdir, {}, [input, { ...input, path: 'copy' }]), files);
    const sendings = vi.spyOn(files, 'pathOf');
    onTestFinished(() => sendings.mockRestore());
    await Promise.all([stage(), stage(), stage()]);
    await stage();
    expect(sendings).toHaveBeenCalledOnce();
    rmSync(`${workdir}/inputs/${input.hash}`);
    const { outputs } = await collect(await run('cp in.bin out.bin', [input]), ['out.bin']);
    expect(outputs).toEqual([{ ...input, path: 'out.bin' }]);
  });

  test('that the resource cannot take fail in its own words', async () => {
    const full = open({ setup: 'tar() { head -c 1000 >/dev/null; echo No space left >&2; return 2; }' });
    const launch = launchOf(workdir, {}, [files.add('a', randomBytes(5_000_000))]);
    await expect(full.stage(launch, files)).rejects.toThrow(/cannot send inputs.*No space left/);
    expect(readdirSync(`${workdir}/inputs`).filter((name) => name.startsWith('.'))).toEqual([]);
  });

  test('do not count when their stream is cut short, or one of them cannot be read', async () => {
    const inputs = [files.add('a', randomBytes(512)), files.add('b', randomBytes(1_000_000))];
    const cutting = open({ setup: 'tar() { head -c 600000 | command tar "$@"; }' });
    await expect(cutting.stage(launchOf(workdir, {}, inputs), files)).rejects.toThrow('cannot send inputs');
    const lost = { ...inputs[0]!, hash: '0'.repeat(64) };
    await expect(site.stage(launchOf(workdir, {}, [...inputs, lost]), files)).rejects.toThrow('cannot read the inputs');
    const cutShort = { ...inputs[0]!, size: inputs[0]!.size + 1 };
    await expect(site.stage(launchOf(workdir, {}, [cutShort]), files)).rejects.toThrow('no longer has');
    const arrived = () => inputs.map(({ hash }) => existsSync(`${workdir}/inputs/${hash}`));
    expect(arrived()).toEqual([false, false]);
    await site.stage(launchOf(workdir, {}, inputs), files);
    expect(arrived()).toEqual([true, true]);
  });
});

describe('results', () => {
  test('come back byte for byte, whatever their names', async () => {
    const names = [
      'a b',
      "it's",
      'line\nbreak',
      '$(x)`y`',
      '-C',
      'é😀',
      'back\\slash%s',
      '12',
      `${'long/'.repeat(60)}é`,
    ];
    const inputs = names.map((name) => files.add(`out/${name}`, `of ${name}`));
    const script = `printf 1 >"out/$(printf 'caf\\351')"; chmod +x out/12; : >empty; printf '\\0\\377' >&2`;
    const { texts, outputs, logs, unmatched } = await collect(await run(script, inputs), ['out', 'emp*', 'none*']);
    const expected = Object.fromEntries(names.map((name) => [`out/${name}`, `of ${name}`]));
    expect(texts).toEqual({ ...expected, 'out/caf%E9': '1', empty: '' });
    expect(outputs.filter(({ executable }) => executable).map(({ path }) => path)).toEqual(['out/12']);
    expect(unmatched).toEqual(['none*']);
    expect(logs.stdout).toBeUndefined();
    expect(files.text(logs.stderr, 'hex')).toBe('00ff');
  });

  test('include links within the directory and unreadable files, and nothing outside it', async () => {
    const launch = await run(`echo a >file; ln file hard; ln -s file soft; mkfifo pipe
      mkdir shut; echo b >shut/file; chmod 0 shut/file shut
      ln -s /etc/passwd secret; ln -s /etc etc; ln -s ../started mark; ln -sf /etc/passwd ../stdout`);
    const { texts, logs, unmatched } = await collect(launch, ['*', 'etc/passwd']);
    expect(texts).toEqual({ file: 'a\n', hard: 'a\n', soft: 'a\n', 'shut/file': 'b\n' });
    expect({ logs, unmatched }).toEqual({ logs: {}, unmatched: ['etc/passwd'] });
    expect((await site.readLog(taskOf(launch), 'stdout', 0, 10)).size).toBe(0);
    expect((await collect(await run('cd ..; rmdir work; ln -s /etc work'), ['passwd'])).outputs).toEqual([]);
  });

  test('of several tasks stay apart, and a task that never ran has none', async () => {
    const launch = await finish(launchOf(workdir, { script: 'basename "${PWD%/work}" | tee out' }, [], 3));
    const tasks = [3, 4, 1].map((slot) => taskOf(launch, slot));
    const results = [...(await site.collect(tasks, ['out'], files)).values()];
    expect(results.map(({ logs, outputs }) => [files.text(logs.stdout), files.text(outputs[0])])).toEqual([
      ['3\n', '3\n'],
      [undefined, undefined],
      ['1\n', '1\n'],
    ]);
  });

  test('that cannot be stored fail the call, which may be repeated', async () => {
    const launch = await run('head -c 5000000 /dev/zero >big; seq 40 | xargs touch');
    const full = new TestFiles(data);
    full.save = () => Promise.reject(new Error('disk full'));
    for (const pattern of ['big', '[0-9]*']) {
      await expect(site.collect([taskOf(launch)], [pattern], full)).rejects.toThrow('disk full');
    }
    expect((await collect(launch, ['*'])).outputs).toHaveLength(41);
  });

  test.each([
    ['cut short', 'command tar "$@" | head -c 20000', /nexpected end|incomplete/],
    ['empty', 'cat >/dev/null', /incomplete/],
    ['longer than asked', 'command tar -cf - -C /etc passwd group', /not asked for/],
    ['a link', 'command tar -cf - -C /proc self', /no longer a file/],
    ['not an archive', 'seq 10000', /tar header/],
  ])('are refused when the archive is %s', async (_, tar, message) => {
    const task = taskOf(await run('seq 100000 >out'));
    await expect(open({ setup: `tar() { ${tar}; }` }).collect([task], ['out'], files)).rejects.toThrow(message);
  });

  test('a log is read from either end', async () => {
    const task = taskOf(await run('printf 0123456789'));
    const read = async (offset: number, length: number) => {
      const { bytes, size } = await site.readLog(task, 'stdout', offset, length);
      return `${bytes}/${size}`;
    };
    const parts = await Promise.all([read(2, 3), read(-4, 99), read(-99, 2), read(10, 5), read(0, 0)]);
    expect(parts).toEqual(['234/10', '6789/10', '01/10', '/10', '/10']);
  });
});

describe('cleaning', () => {
  test('discard frees our files, follows no link, and still stops a duplicate', async () => {
    writeFileSync(`${shared}/theirs`, 'kept');
    const launch = await run(`echo log; ln -s ${shared} link; mkdir -p a/b; touch a/b/c; chmod 0 a/b a`);
    const task = taskOf(launch);
    await site.discard([task]);
    await site.discard([task]);
    expect(readdirSync(taskDirectory(task))).not.toContain('work');
    expect(readdirSync(taskDirectory(task))).not.toContain('stdout');
    expect(readFileSync(`${shared}/theirs`, 'utf8')).toBe('kept');
    const duplicate = () => execFileSync('sh', [`${launchDirectory(launch)}/job.sh`]);
    expect(duplicate).toThrow(expect.objectContaining({ status: CLAIM_TAKEN }));
  });

  test("what is spare never lies behind a link into the user's own folders", async () => {
    const inputs = [files.add('data/theirs', 'given'), files.add('plain', 'given')];
    const task = taskOf(await run(`rm -r data; ln -s ${shared} data; touch made`, inputs));
    const { leftovers } = (await site.collect([task], [], files, inputs)).get(task.id)!;
    expect(leftovers).toEqual({ count: 1, example: 'made', spare: ['plain'] });
  });

  test('a directory that could not be seen does not count as stored', async () => {
    const task = taskOf(await run('echo result'));
    const isStored = async () => isWhollyStored((await site.collect([task], [], files)).get(task.id)!);
    renameSync(taskDirectory(task), `${shared}/away`);
    expect(await isStored()).toBe(false);
    renameSync(`${shared}/away`, taskDirectory(task));
    expect(await isStored()).toBe(true);
  });

  test('an input that the job has changed is not spare', async () => {
    const inputs = [files.add("it's/a db", 'given'), files.add('plain', 'given')];
    const task = taskOf(await run(`printf found >"it's/a db"`, inputs));
    const { leftovers } = (await site.collect([task], [], files, inputs)).get(task.id)!;
    expect(leftovers).toEqual({ count: 1, example: "it's/a db", spare: ['plain'] });
  });

  test("pruning removes only what is old and done with, and nothing of the user's", async () => {
    const [spent, needed] = [files.add('a', 'spent'), files.add('b', 'needed')];
    const [done, live, recent] = [await run('true', [spent, needed]), await run('true', [needed]), await run('true')];
    await site.discard([taskOf(done)]);
    await run(`cd ${workdir}; mkdir -p runs/mine/1; touch inputs/mine runs/mine/1/discarded`);
    execFileSync('find', [workdir, '-exec', 'touch', '-h', '-d', '8 days ago', '{}', '+']);
    await site.discard([taskOf(recent)]);

    const otherBroker = open();
    onTestFinished(() => otherBroker.close());
    await otherBroker.survey();
    await expect.poll(() => existsSync(`${workdir}/inputs/${spent.hash}`), { timeout: 20_000 }).toBe(false);
    expect(existsSync(launchDirectory(done))).toBe(false);
    const kept = [`inputs/${needed.hash}`, 'inputs/mine', 'runs/mine', `runs/${live.token}`, `runs/${recent.token}`];
    expect(kept.filter((path) => !existsSync(`${workdir}/${path}`))).toEqual([]);
  });
});
