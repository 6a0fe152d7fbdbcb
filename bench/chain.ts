// A chain of trivial tasks, which measures the step from one task's end to the next one's start.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer, type TestServer } from '../e2e/support/server';
import { runAs, runAsResource, SETUP } from '../e2e/support/testbed';
import { isFinal } from '../server/model/states';
import type { Row } from './report';

const TASKS = Number(process.env.CHAIN_TASKS ?? 50);
const names = Array.from({ length: TASKS }, (_, at) => `t${at}`);

/** The pool's configuration already has it scan its log every second, which is as often as it can. */
const TUNING = 'DAGMAN_USER_LOG_SCAN_INTERVAL = 1\nDAGMAN_SUBMIT_DELAY = 0\nDAGMAN_USE_DIRECT_SUBMIT = true\n';

const WAYS: [resource: string, place: string, target?: string][] = [
  ['local', 'local', 'at most 0.05'],
  ['condor', 'HTCondor, as a job each'],
  ['pilots', 'HTCondor, through a pilot', 'at most 0.5'],
];

function byDagman(): number {
  const dag = [
    'CONFIG tuning',
    ...names.map((name) => `JOB ${name} true.sub`),
    ...names.slice(1).map((name, at) => `PARENT ${names[at]} CHILD ${name}`),
  ];
  // DAGMan refuses to work under /tmp.
  const directory = `chain-${randomUUID()}`;
  const write = (file: string, text: string): string => runAs('griduser', `cat >${directory}/${file}`, text);
  runAs('griduser', `mkdir ${directory}`);
  try {
    write('tuning', TUNING);
    write('true.sub', 'executable = /bin/true\ntransfer_executable = false\nshould_transfer_files = NO\nqueue\n');
    write('chain.dag', `${dag.join('\n')}\n`);
    const startedAt = performance.now();
    const log = runAs(
      'griduser',
      `${SETUP.condor}; cd ${directory}; condor_submit_dag chain.dag >/dev/null || exit
      until grep -qs 'EXITING WITH STATUS' chain.dag.dagman.out; do sleep 0.1; done; tail -1 chain.dag.dagman.out`,
    );
    if (!log.includes('STATUS 0')) throw new Error(`DAGMan failed: ${log}`);
    return (performance.now() - startedAt) / 1000;
  } finally {
    runAs('griduser', `rm -rf ${directory}`);
  }
}

async function byBroker({ api }: TestServer, resource: string): Promise<number> {
  const tasks = names.map((name, at) => [name, { command: ['/bin/true'], after: names[at - 1] }]);
  const startedAt = performance.now();
  let job = await api.workflows.submit.mutate({
    workflow: { defaults: { resource, time: '1m' }, tasks: Object.fromEntries(tasks) },
  });
  while (!isFinal(job.state)) job = { ...job, ...(await api.jobs.wait.query({ id: job.id })) };
  if (job.state !== 'succeeded') throw new Error(`The chain on ${resource} ${job.state}: ${job.reason}`);
  return (performance.now() - startedAt) / 1000;
}

export async function run(): Promise<Row[]> {
  const peer = { name: 'tuned DAGMan', value: byDagman() };
  const server = await startServer();
  const pool = { ...runAsResource('condor'), interval: '1s' };
  const pilots = { server: server.url, node: process.execPath, cpus: 1, most: 1, idle: '2s' };
  await server.api.resources.add.mutate({ file: pool });
  await server.api.resources.add.mutate({ file: { ...pool, name: 'pilots', pilots } });
  const rows: Row[] = [];
  for (const [resource, place, target] of WAYS) {
    const ours = await byBroker(server, resource);
    console.error(`${place}: ${ours} s; DAGMan: ${peer.value} s`);
    rows.push({ measure: `A chain of ${TASKS} trivial tasks on ${place}`, ours, peer, unit: 's', target });
  }
  // A pilot that is left behind would hold its slot.
  while ((await server.api.pilots.list.query({ resource: 'pilots' }))[0]?.pilots.length) await sleep(200);
  await server.stop();
  return rows;
}
