// Inputs over ssh, beside plain ssh on the same kind of shared connection. Needs the testbed's sshd.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { runAs, SSH, sshResource } from '../e2e/support/testbed';
import type { StoredFile } from '../server/model/job';
import { MiB } from '../server/model/units';
import { openSite } from '../server/sites/open';
import type { Files } from '../server/sites/site';
import { launchOf, optionsFor, TestFiles } from '../server/sites/testing';
import { FileStore } from '../server/store/file-store';
import { median, millisecondsOf, type Row } from './report';

const LARGE_MEBIBYTES = 1024;
const SMALL_FILES = 10_000;
const ROUNDS = 3;

export async function run(): Promise<Row[]> {
  const data = mkdtempSync(`${tmpdir()}/transfer-`);
  const workdir = runAs('griduser', 'mktemp -d "$PWD/transfer-XXXXXX"').trim();
  const site = openSite(optionsFor(sshResource('slurm'), data));
  const ssh = `ssh -F /dev/null -S ${data}/peer -o ControlMaster=auto -o ControlPersist=300 -i ${SSH.identityFile} \
    -o UserKnownHostsFile=${SSH.knownHostsFile} -p ${SSH.port} griduser@${SSH.host}`;
  const shell = (script: string): Promise<unknown> => promisify(execFile)('sh', ['-c', script], { cwd: data });

  /** The median seconds of each, taking turns. */
  async function race(inputs: StoredFile[], files: Files, peerScript: string): Promise<[number, number]> {
    const ours: number[] = [];
    const peer: number[] = [];
    const afresh = async (work: () => Promise<unknown>): Promise<number> => {
      runAs('griduser', `cd ${workdir} && rm -rf ./* && sync -f .`);
      return (await millisecondsOf(work)) / 1000;
    };
    for (let round = 0; round < ROUNDS; round++) {
      peer.push(await afresh(() => shell(peerScript)));
      ours.push(await afresh(() => site.stage(launchOf(workdir, {}, inputs), files)));
    }
    return [median(ours), median(peer)];
  }

  try {
    await Promise.all([site.connect(), shell(`${ssh} true`)]);
    const large = new FileStore(data);
    const stored = await large.save(Readable.from(Array(LARGE_MEBIBYTES).fill(randomBytes(MiB))));
    const input = { ...stored, path: 'large', executable: false };
    const [ours, cat] = await race([input], large, `${ssh} 'cat >${workdir}/peer' <${large.pathOf(input.hash)}`);

    mkdirSync(`${data}/small`);
    const small = new TestFiles(`${data}/small`);
    const inputs = Array.from({ length: SMALL_FILES }, (_, at) => small.add(`${at}`, randomBytes(1000)));
    const [many, tar] = await race(inputs, small, `tar -cf - small | ${ssh} 'tar -xf - -C ${workdir}'`);
    return [
      {
        measure: 'A 1 GiB input over ssh',
        ours: LARGE_MEBIBYTES / ours,
        peer: { name: 'ssh cat', value: LARGE_MEBIBYTES / cat },
        unit: 'MiB/s',
        target: 'ratio at least 0.8',
      },
      {
        measure: '10,000 inputs of 1 kB over ssh',
        ours: many,
        peer: { name: 'tar through ssh', value: tar },
        unit: 's',
      },
    ];
  } finally {
    await Promise.allSettled([site.close(), shell(`${ssh} -O exit`)]);
    runAs('griduser', `rm -rf ${workdir}`);
    rmSync(data, { recursive: true });
  }
}
