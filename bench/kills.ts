// Kills the server and its engine again and again while jobs run on the real schedulers. The jobs count their own runs.
import { randomInt } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratch, startServer, type TestServer } from '../e2e/support/server';
import { runAs, runAsResource, SETUP, sshResource } from '../e2e/support/testbed';
import { groupBy } from '../server/model/lists';
import { isFinal } from '../server/model/states';
import type { Row } from './report';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 20);
const KILLS_PER_ROUND = 10;
/** The arrays that are submitted around each kill. */
const SIZES = [20, 3, 1, 1];
const LONGEST_LIFE_MILLISECONDS = 1500;
const PATIENCE_MILLISECONDS = 10 * 60_000;
const FAILING = { every: 4, status: 3 };

const RESOURCES = [sshResource('slurm'), runAsResource('sge'), runAsResource('condor'), runAsResource('torque')];
const LISTINGS = [
  `${SETUP.slurm}; squeue -o %j`,
  `${SETUP.sge}; qstat -xml`,
  `${SETUP.condor}; condor_q -af JobBatchName`,
];

/** What one job was to do. The label is the campaign's own, so that a submission stored twice would show too. */
interface Order {
  id: string;
  label: string;
  status: number;
}

/** Whether it came to hold in time. */
async function comesTrue(condition: () => unknown, pause = 50): Promise<boolean> {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  while (!(await condition())) {
    if (Date.now() > deadline) return false;
    await sleep(pause);
  }
  return true;
}

class Campaign {
  readonly orders: Order[] = [];
  readonly ledger = `${scratch({ runs: '' })}/runs`;
  kills = 0;
  seconds = 0;

  constructor(public server: TestServer) {
    chmodSync(dirname(this.ledger), 0o755);
    chmodSync(this.ledger, 0o666);
  }

  async round(): Promise<void> {
    const startedAt = Date.now();
    const submissions: Promise<string>[] = [];
    for (let left = KILLS_PER_ROUND; left > 0; left--) {
      submissions.push(...SIZES.map((size, at) => this.submit(`k${this.kills}s${at}`, size, at > 0)));
      await sleep(randomInt(LONGEST_LIFE_MILLISECONDS));
      await this.kill();
    }
    for (const id of await Promise.all(submissions)) {
      await comesTrue(async () => isFinal((await this.server.api.jobs.wait.query({ id })).state));
    }
    this.seconds += (Date.now() - startedAt) / 1000;
    console.error(`${this.kills} kills, ${this.orders.length} jobs, ${Math.round(this.seconds)} s`);
  }

  /** Repeats the request under one key until it is acknowledged, as a client should. */
  private async submit(name: string, size: number, isPinned: boolean): Promise<string> {
    await sleep(randomInt(LONGEST_LIFE_MILLISECONDS));
    const script = `label=${name}.$GRIDBROKER_INDEX; echo $label >>${this.ledger}; echo $label | tee result
sleep 0.$((GRIDBROKER_INDEX % 3)); exit $((GRIDBROKER_INDEX % ${FAILING.every} ? 0 : ${FAILING.status}))`;
    const resource = isPinned ? RESOURCES[randomInt(RESOURCES.length)]?.name : undefined;
    const job = { script, array: `1-${size}`, outputs: 'result', resource };
    let id: string | undefined;
    await comesTrue(async () => {
      id = (await this.server.api.jobs.submit.mutate({ job, idempotencyKey: name }).catch(() => undefined))?.id;
      return id;
    });
    if (!id) throw new Error(`The submission ${name} was never acknowledged.`);
    for (let index = 1; index <= size; index++) {
      const status = index % FAILING.every ? 0 : FAILING.status;
      this.orders.push({ id: `${id}.${index}`, label: `${name}.${index}`, status });
    }
    return id;
  }

  /** The engine twice, and then the server, which would otherwise restart it ever more slowly. */
  private async kill(): Promise<void> {
    const { data, port, url } = this.server;
    if (++this.kills % 3) {
      const killed = this.enginePid();
      if (!killed) throw new Error(`The engine was not running:\n${this.server.log()}`);
      process.kill(killed, 'SIGKILL');
      await comesTrue(async () => (this.enginePid() ?? killed) !== killed && (await fetch(`${url}/healthz`)).ok);
    } else {
      await this.server.kill();
      this.server = await startServer({ data, port });
    }
  }

  private enginePid(): number | undefined {
    const { pid } = this.server;
    return Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'), 10) || undefined;
  }
}

async function verdictOn({ api, url, token }: TestServer, { id, label, status }: Order, runs: number): Promise<string> {
  const job = await api.jobs.status.query({ id }).catch(() => undefined);
  if (!job || !isFinal(job.state) || !runs) return 'lost';
  if (runs > 1) return 'twice';
  const [output] = (await api.jobs.outputs.query({ id })).rows;
  const paths = [`/api/jobs/${id}/logs/stdout`, output?.url];
  const read = async (path?: string) =>
    (await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).text();
  const hasItsFiles = output && (await Promise.all(paths.map(read))).every((text) => text === `${label}\n`);
  return hasItsFiles && job.exitCode === status && job.state === (status ? 'failed' : 'succeeded') ? 'right' : 'wrong';
}

export async function run(): Promise<Row[]> {
  const workdir = runAs('griduser', 'mktemp -d "$PWD/kills-XXXXXX"').trim();
  const campaign = new Campaign(await startServer());
  const { api } = campaign.server;
  await api.resources.drain.mutate({ name: 'local', drained: true });
  for (const file of RESOURCES)
    await api.resources.add.mutate({ file: { ...file, workdir, interval: '1s', maxJobs: 40 } });
  for (let round = 0; round < ROUNDS; round++) await campaign.round();

  const { server, orders, kills, seconds } = campaign;
  const runs = groupBy(readFileSync(campaign.ledger, 'utf8').split('\n'), (label) => label);
  const verdicts: string[] = [];
  for (const order of orders) {
    const verdict = await verdictOn(server, order, runs.get(order.label)?.length ?? 0);
    verdicts.push(verdict);
    if (verdict !== 'right') console.error(verdict, order, await api.jobs.attempts.query({ id: order.id }));
  }
  const tokens = readdirSync(`${workdir}/runs`);
  const orphans = (): number => {
    const listed = LISTINGS.map((script) => runAs('griduser', script)).join();
    return tokens.filter((token) => listed.includes(token)).length;
  };
  await comesTrue(() => !orphans(), 2000);
  await server.stop();
  runAs('griduser', `rm -rf ${workdir}`);

  const none = (measure: string, ours: number): Row => ({ measure, ours, unit: 'jobs', target: 'none' });
  const count = (verdict: string): number => verdicts.filter((each) => each === verdict).length;
  const scope = `${kills} kill -9s across ${orders.length.toLocaleString('en')} jobs on Slurm, Grid Engine and HTCondor`;
  return [
    { measure: scope, ours: seconds, unit: 's' },
    none('Lost in them', count('lost')),
    none('Run twice', count('twice')),
    none('With a wrong state, status, log or output', count('wrong')),
    none("Left in a scheduler's queue", orphans()),
  ];
}
