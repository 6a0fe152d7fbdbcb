// Snakemake, with our commands as its cluster.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { openScratch } from '../../e2e/support/agent';
import { PROGRAM, scratch } from '../../e2e/support/server';
import { times, word } from './inputs';
import type { Feature } from './stage';

const snakefileOf = (words: string[]): string => `
rule all:
    input: expand("{word}.txt", word=${JSON.stringify(words)})
rule say:
    output: "{word}.txt"
    shell: "echo {wildcards.word} $GRIDBROKER_JOB >{output}"
`;

export const SNAKEMAKE: Feature[] = [
  {
    name: 'Run # trivial jobs from Snakemake',
    usual: 2,
    prepare: (stage, size) => ({
      async cli() {
        const words = times(size, () => word(stage.random));
        const cwd = openScratch({ Snakefile: snakefileOf(words) });
        const gridbroker = `'${process.execPath}' '${PROGRAM}'`;
        const cluster = ['--cluster', `${gridbroker} submit --workdir '${cwd}'`];
        const status = ['--cluster-status', `${gridbroker} status --snakemake`];
        // The jobs' account shares the folder. With CI set, Snakemake asks every second instead of every ten.
        const command = ['-c', 'umask 0; exec snakemake "$@"', 'sh', '--jobs', String(size), ...cluster, ...status];
        const variables = { PATH: process.env.PATH, HOME: scratch(), GRIDBROKER_DATA: stage.server.data, CI: 'true' };
        await promisify(execFile)('sh', command, { cwd, env: { ...variables, NODE_ENV: 'production' } });
        for (const said of words)
          assert.match(readFileSync(join(cwd, `${said}.txt`), 'utf8'), RegExp(`^${said} \\d+\n$`));
      },
    }),
  },
];
