// Submissions and mixed requests on each database, while the grid is full.
import type { TestServer } from '../e2e/support/server';
import { runAs, SETUP } from '../e2e/support/testbed';
import { onEachDatabase } from './databases';
import { addGroup, occupy, vacate } from './group';
import { logCost } from './processes';
import { millisecondsOf, percentile, type Row } from './report';
import { type Call, caller, mixedClient, paced, submitOne, TRIVIAL } from './traffic';

/** For a smaller run: it multiplies the counts and the rate of mixed requests. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const USERS = 8;
const BATCH_JOBS = 1000;
const BATCHES = Math.ceil(30 * SCALE);
const SUBMITTERS = 16;
const SUBMISSIONS_EACH = Math.ceil(100 * SCALE);
const MIXED = { clients: 100, perSecond: 200 * SCALE, seconds: 12, warmUpSeconds: 3 };

/** Each client sends its next when the last is answered. */
async function perSecond(clients: Call[], each: number, send: (call: Call) => Promise<unknown>): Promise<number> {
  const repeat = async (call: Call): Promise<void> => {
    for (let sent = 0; sent < each; sent++) await send(call);
  };
  return (clients.length * each * 1000) / (await millisecondsOf(() => Promise.all(clients.map(repeat))));
}

/** Jobs a second that Slurm takes, held. It answers before they are on disk, and keeps 10,000 at most. */
function slurmRate(clients: number, calls: number, jobsEach: number): number {
  const name = `load${process.pid}`;
  const array = jobsEach > 1 ? `--array=1-${jobsEach}` : '';
  const submit = `seq ${calls} | xargs -P${clients} -I{} sbatch --hold -J ${name} -o /dev/null ${array} --wrap true`;
  const script = `trap 'scancel --me -n ${name}' EXIT; date +%s.%N; ${submit} >/dev/null && date +%s.%N`;
  const [from = NaN, to = NaN] = runAs('griduser', `${SETUP.slurm}; ${script}`).split('\n').map(Number);
  return (calls * jobsEach) / (to - from);
}

type Peers = Record<'batches' | 'singles', Row['peer']>;

async function measure(server: TestServer, peers: Peers): Promise<Row[]> {
  const users = await addGroup(server, USERS);
  const clients = (count: number): Call[] =>
    Array.from({ length: count }, (_, at) => caller(server.url, users[at % USERS]?.token ?? ''));
  const occupant = await occupy(server);
  try {
    const mixers = await Promise.all(clients(MIXED.clients).map(mixedClient));
    await paced(mixers, MIXED.perSecond, MIXED.warmUpSeconds);
    const singles = await logCost(server, 'A submission', SUBMITTERS * SUBMISSIONS_EACH, () =>
      perSecond(clients(SUBMITTERS), SUBMISSIONS_EACH, submitOne),
    );
    const times = await logCost(server, 'A mixed request', MIXED.perSecond * MIXED.seconds, () =>
      paced(mixers, MIXED.perSecond, MIXED.seconds),
    );
    const batches = await logCost(server, 'A batch', BATCHES, () =>
      perSecond(clients(1), BATCHES, (call) => call('jobs.submit', { job: { ...TRIVIAL, array: `1-${BATCH_JOBS}` } })),
    );
    const { queued = 0 } = await server.api.jobs.counts.query();
    if (queued < BATCHES * BATCH_JOBS + SUBMITTERS * SUBMISSIONS_EACH)
      throw new Error(`Only ${queued} jobs are stored.`);
    return [
      {
        measure: 'durable jobs in arrays of 1,000',
        ours: batches * BATCH_JOBS,
        peer: peers.batches,
        unit: 'jobs/s',
        target: 'at least 5,000',
      },
      {
        measure: `single submissions from ${SUBMITTERS} clients`,
        ours: singles,
        peer: peers.singles,
        unit: 'jobs/s',
        target: 'at least 200',
      },
      {
        measure: `${MIXED.perSecond} mixed requests a second from ${MIXED.clients} clients, 95th percentile`,
        ours: percentile(times, 95),
        unit: 'ms',
        target: 'under 100',
      },
    ];
  } finally {
    await vacate(server, occupant);
  }
}

export async function run(): Promise<Row[]> {
  const peers = {
    batches: { name: 'sbatch', value: slurmRate(1, 5, BATCH_JOBS) },
    singles: { name: 'sbatch', value: slurmRate(SUBMITTERS, SUBMITTERS * SUBMISSIONS_EACH, 1) },
  };
  return onEachDatabase((server) => measure(server, peers));
}
