// A small installation with a little of everything, and all that the API says it holds.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { isFinal } from '../../server/model/states';
import { scratch, startServer, type TestServer } from '../support/server';

const FILES = {
  'in.txt': 'from the input\n',
  'job.yaml': 'name: copy\nscript: cat in.txt | tee out.txt; echo a remark >&2\ninputs: [in.txt]\noutputs: [out.txt]',
  'array.yaml': 'name: sweep\nscript: echo $GRIDBROKER_INDEX; exit $((GRIDBROKER_INDEX - 1))\narray: 1-2',
  'workflow.yaml': 'name: pair\ntasks:\n  a: {script: echo a >a, outputs: [a]}\n  b: {script: cat a, after: [a]}',
  'held.yaml': 'name: held\nscript: cat in.txt\ninputs: [in.txt]',
  'config.yaml': 'projects: [{name: survey, tickets: 50}]',
};
const JOBS = ['1', '2.1', '2.2', '3.a', '3.b', '4'];

/** It prints its input once it is released. */
export const HELD_JOB = { id: '4', log: FILES['in.txt'] };

export async function contentsOf({ api, url, token }: TestServer): Promise<object> {
  const get = async (path: string): Promise<string> =>
    (await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).text();
  const jobOf = async (id: string): Promise<object> => {
    const { name, state, exitCode, reason } = await api.jobs.status.query({ id });
    const { rows } = await api.jobs.outputs.query({ id });
    return {
      ...{ id, name, state, exitCode, reason },
      attempts: (await api.jobs.attempts.query({ id })).map(({ resource, outcome }) => [resource, outcome?.cause]),
      logs: await Promise.all(['stdout', 'stderr'].map((stream) => get(`/api/jobs/${id}/logs/${stream}`))),
      outputs: await Promise.all(rows.map(async (output) => [output.path, await get(output.url)])),
    };
  };
  return {
    jobs: await Promise.all(JOBS.map(jobOf)),
    users: (await api.users.list.query()).map(({ email, role }) => [email, role]),
    tokens: (await api.tokens.list.query()).map(({ name }) => name),
    resources: (await api.resources.list.query()).map(({ name, kind }) => [name, kind]),
    hasProject: JSON.stringify(await api.config.export.query()).includes('survey'),
  };
}

async function fill(server: TestServer): Promise<void> {
  const { api } = server;
  const cwd = scratch(FILES);
  const command = async (...words: string[]): Promise<void> => {
    const { status, stderr } = await server.cli(words, { cwd });
    if (status) throw new Error(`gridbroker ${words.join(' ')}: ${stderr}`);
  };
  for (const [at, file] of ['job.yaml', 'array.yaml', 'workflow.yaml'].entries()) {
    await command('submit', file);
    while (!isFinal((await api.jobs.wait.query({ id: String(at + 1) })).state));
  }
  await api.resources.drain.mutate({ name: 'local' });
  await command('submit', 'held.yaml');
  await command('hold', HELD_JOB.id);
  await api.resources.drain.mutate({ name: 'local', drained: false });
  await command('config', 'import', 'config.yaml');
  await api.tokens.create.mutate({ name: 'sample' });
  await server.addUser('Operator', 'operator');
}

/** Writes data.tar.gz and contents.json. The secrets are left out, and made anew by the server that opens it. */
export async function writeSample(folder: string, under?: string[]): Promise<void> {
  const server = await startServer({ under });
  await fill(server);
  writeFileSync(join(folder, 'contents.json'), `${JSON.stringify(await contentsOf(server), null, 2)}\n`);
  await server.stop();
  const database = new Sqlite(join(server.data, 'gridbroker.db'));
  database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
  const kept = ['gridbroker.db', 'installation', 'files'];
  execFileSync('tar', ['-czf', join(folder, 'data.tar.gz'), '--numeric-owner', '-C', server.data, ...kept]);
}
