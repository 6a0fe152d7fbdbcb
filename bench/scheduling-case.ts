// Usage: scheduling-case.ts pool|policy JOBS. Every job is a submission of its own.
import { Broker } from '../server/broker/broker';
import { someLogin } from '../server/broker/testing';
import type { Job } from '../server/broker/types';
import { validate } from '../server/model/fields';
import type { JobSpec } from '../server/model/job';
import { jobFile } from '../server/model/job-file';
import { DEFAULT_POLICY, type LimitRule } from '../server/model/policy';
import { GiB } from '../server/model/units';
import { median } from './report';

const TRIALS = 30;
const USERS = 1000;
const PLAIN = validate(jobFile, { script: 'true' });

const pick = <Item>(items: Item[]): Item => items[Math.floor(Math.random() * items.length)] as Item;
const times = <Item>(count: number, make: (at: number) => Item): Item[] =>
  Array.from({ length: count }, (_, at) => make(at));

const broker = new Broker();
const jobs = new Map<string, Job>();
const running: string[] = [];
let now = 0;

function register(machines: number, cpus: () => number): void {
  const logins = times(machines, (id) => {
    const attributes = {
      OpSys: id % 50 ? 'LINUX' : 'WINDOWS',
      Mips: pick([1, 2, 3, 5, 8]) * 1000 + (id % 100),
      Room: id % 20,
    };
    const partitions = [{ attributes, requirements: `RequestTime <= ${pick([8, 24, 72]) * 3600}` }];
    return someLogin(id, `m${id}`, {
      nodes: [{ cpus: cpus(), memoryBytes: pick([64, 128]) * GiB }],
      partitions,
      login: { hasQueue: false },
    });
  });
  const users = times(USERS, (at) => ({
    id: `u${at}`,
    name: `u${at}`,
    email: `u${at}@example.org`,
    role: 'user' as const,
  }));
  broker.apply({ kind: 'registry', users, resources: logins.map(({ resource }) => resource.name), logins });
}

function submit(ownerId: string, spec: Partial<JobSpec>): string {
  const submission = jobs.size + 1;
  const job = {
    id: `${submission}`,
    submission,
    ownerId,
    spec: { ...PLAIN, ...spec },
    avoid: [],
    queuedAt: now,
    moves: 0,
  };
  jobs.set(job.id, job);
  broker.apply({ kind: 'job', job });
  return job.id;
}

/** Times a change with the cycle that follows it, and then starts what was placed. */
function cycle(change: () => void = () => {}): { ms: number; placed: string[] } {
  now += 1000;
  const start = performance.now();
  change();
  const { dispatches } = broker.decide(now);
  const ms = performance.now() - start;
  for (const { login, partition, jobs: ids } of dispatches) {
    const place = { login: login.id, partition, acceptedAt: now, startedAt: now };
    for (const id of ids) broker.apply({ kind: 'job', job: { ...(jobs.get(id) as Job), place } });
    running.push(...ids);
  }
  return { ms, placed: dispatches.flatMap((dispatch) => dispatch.jobs) };
}

function endSome(count: number): void {
  for (let left = count; left > 0; left--) {
    const [id = ''] = running.splice(Math.floor(Math.random() * running.length), 1);
    broker.apply({ kind: 'left', id, at: now, result: 'success' });
  }
}

/** 1,000 shapes that fill every Linux machine. The others stay free for the new jobs. */
function pool(count: number): object {
  register(10_000, () => 1);
  const shapes = times(1000, (at) => ({
    memoryBytes: pick([1, 4, 16, 96]) * GiB,
    timeSeconds: pick([1, 6, 20]) * 3600,
    requirements: `OpSys == "LINUX" && Mips >= ${pick([1, 1, 2, 4]) * 1000} && Room != ${at % 20}`,
    rank: pick(['Mips', 'Memory', undefined]),
  }));
  for (let at = 0; at < count + 10_000; at++) submit(`u${at % USERS}`, shapes[at % shapes.length] as JobSpec);
  const firstMs = cycle().ms;
  cycle();
  const newJobs = times(TRIALS, (at) => {
    const { ms, placed } = cycle(() =>
      submit(`u${at}`, { timeSeconds: 60 + at, requirements: 'OpSys == "WINDOWS"', rank: 'Mips' }),
    );
    if (!placed.includes(`${jobs.size}`)) throw new Error('the new job was not placed');
    return ms;
  });
  return {
    firstMs,
    newJobMs: Math.max(...newJobs),
    freedSlotMs: Math.max(...times(TRIALS, () => cycle(() => endSome(1)).ms)),
  };
}

/** Each user has ten shapes of mixed width and length. In each cycle twenty jobs have ended. */
function policy(count: number): object {
  register(64, () => 64);
  const projects = times(20, (at) => ({ name: `p${at}`, tickets: 10 + at, functional: at % 3, override: 0 }));
  const departments = times(40, (at) => ({ name: `d${at}`, users: times(USERS / 40, (user) => `u${user * 40 + at}`) }));
  const queues = times(4, (at) => ({ name: `q${at}`, ordering: 'tickets' as const, slots: 1500 }));
  const limits: LimitRule[] = [
    { name: 'each', only: {}, per: ['user'], jobs: 4, cpus: 96 },
    ...projects.map(({ name }) => ({ name, only: { project: [name] }, per: [], cpus: 300 })),
    ...departments.map(({ name }) => ({ name, only: { department: [name] }, per: [], memoryBytes: 400 * GiB })),
    ...times(39, (at): LimitRule => ({ name: `m${at}`, only: { resource: [`m${at}`] }, per: ['project'], jobs: 8 })),
  ];
  broker.apply({ kind: 'policy', policy: { ...DEFAULT_POLICY, projects, departments, queues, limits } });
  const shapes = times(10 * USERS, (at) => ({
    cpus: pick([1, 1, 2, 4, 8, 16, 64]),
    memoryBytes: pick([1, 4, 16]) * GiB,
    timeSeconds: pick([5, 30, 120, 480]) * 60,
    queue: pick(queues).name,
    project: `p${(at % USERS) % 20}`,
  }));
  for (let at = 0; at < count; at++)
    submit(`u${at % USERS}`, { ...shapes[at % shapes.length], priority: pick([0, 0, -1]) });
  const firstMs = cycle().ms;
  const cycles = times(TRIALS, () => cycle(() => endSome(20)));
  if (!cycles.some(({ placed }) => placed.length)) throw new Error('no job was placed');
  const all = cycles.map(({ ms }) => ms);
  return { firstMs, cycleMs: median(all), worstMs: Math.max(...all) };
}

const [name, count] = process.argv.slice(2);
const figures = (name === 'pool' ? pool : policy)(Number(count));
console.log(JSON.stringify({ ...figures, megabytes: (process.resourceUsage().maxRSS * 1024) / 1e6 }));
