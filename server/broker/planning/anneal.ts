// Simulated annealing on the machines' queues. A move is judged by the longest way through the tasks that it moves,
// which takes a few steps to estimate, so only the promising ones cost a new timing of the whole schedule.
import { type Host, type Node, place, readyTime } from './network';
import { pick, type Random } from './random';
import { restAfter, type Schedule } from './schedule';

/** The typical loss that is accepted at the start and at the end, as a share of the schedule's length. */
const [HOT, COLD] = [2e-3, 3e-5];
const MOVES_PER_TEMPERATURE = 256;
const MOVE_WORK = 10;
const LONGEST_REORDERING = 30;

const CHANCE = {
  criticalTask: 0.3,
  longerRun: 0.55,
  sameHost: 0.1,
  sameTime: 0.5,
  nothingInReturn: 0.15,
  equalTimeInReturn: 0.7,
};

/** Puts `nodes` in the place of the tasks `from` up to `to` in a host's queue. */
interface Splice {
  host: Host;
  from: number;
  to: number;
  nodes: readonly Node[];
}

/** The position of the first task that ends at or after the time. */
function firstReaching(queue: readonly Node[], time: number): number {
  let low = 0;
  let high = queue.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((queue[middle] as Node).end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function runLength(random: Random): number {
  let longest = 1;
  while (random() < CHANCE.longerRun) longest *= 2;
  return 1 + Math.floor(random() * longest);
}

/** Long tasks matter most, so this is the longest of three. */
function pickTask({ critical, network }: Schedule, random: Random): Node {
  const pool = random() < CHANCE.criticalTask ? critical : network.nodes;
  const longer = (a: Node, b: Node): Node => (b.seconds > a.seconds ? b : a);
  return longer(longer(pick(pool, random), pick(pool, random)), pick(pool, random));
}

/** Takes a run of neighbours to another place in its queue, or trades it for a run of another queue. */
function propose(schedule: Schedule, random: Random): Splice[] {
  const task = pickTask(schedule, random);
  const home = schedule.queueOf(task.host);
  const length = runLength(random);
  const from = Math.max(0, task.position - Math.floor(random() * length));
  const run = home.slice(from, from + length);
  const to = from + run.length;
  const first = run[0] as Node;
  const last = run[run.length - 1] as Node;

  const host = random() < CHANCE.sameHost ? task.host : pick(task.hosts, random);
  const queue = schedule.queueOf(host);
  const earliest = readyTime(first, host);
  const latest = schedule.makespan - restAfter(last);
  const at = firstReaching(queue, random() < CHANCE.sameTime ? first.start : earliest + random() * (latest - earliest));
  schedule.work += MOVE_WORK + (first.parents.length + last.children.length) / 2;

  if (host === task.host) {
    const passed = at < from ? home.slice(at, from) : home.slice(to, at + 1);
    if (!passed.length || passed.length > LONGEST_REORDERING) return [];
    if (at < from) return [{ host, from: at, to, nodes: run.concat(passed) }];
    return [{ host, from, to: to + passed.length, nodes: passed.concat(run) }];
  }
  const returned = queue.slice(at, endOfReturn(queue, at, last.end, random));
  return [
    { host, from: at, to: at + returned.length, nodes: run },
    { host: task.host, from, to, nodes: returned },
  ];
}

function endOfReturn(queue: readonly Node[], from: number, time: number, random: Random): number {
  if (random() < CHANCE.nothingInReturn) return from;
  if (random() < CHANCE.equalTimeInReturn) return firstReaching(queue, time) + Math.round(random());
  return from + runLength(random);
}

/** The longest way through the spliced tasks, if all others kept their times. */
function estimate(schedule: Schedule, { host, from, to, nodes }: Splice): number {
  const queue = schedule.queueOf(host);
  const origin = nodes.length ? (nodes[0] as Node).host : host;
  let time = from ? (queue[from - 1] as Node).end : 0;
  let longest = 0;
  for (const node of nodes) node.isMoving = true;
  for (const node of nodes) {
    time = Math.max(time, readyTime(node, host)) + node.seconds / host.speed;
    node.host = host;
    node.end = time;
    const isAllowed = node.hosts.length === schedule.network.hosts.length || node.hosts.includes(host);
    longest = Math.max(longest, isAllowed ? time + restAfter(node) : Infinity);
    schedule.work += 3 + (node.parents.length + node.children.length) / 2;
  }
  for (const node of nodes) {
    node.isMoving = false;
    place(node, origin, node.start);
  }
  return Math.max(longest, time + (to < queue.length ? (queue[to] as Node).tail : 0));
}

/** Makes the move, unless that costs more than `allowance` seconds. */
function attempt(schedule: Schedule, move: Splice[], allowance: number): void {
  let longest = 0;
  for (const { nodes } of move) for (const node of nodes) longest = Math.max(longest, node.start + node.tail);
  for (const splice of move) if (estimate(schedule, splice) > longest + allowance) return;

  const { makespan } = schedule;
  const before = move.map(({ host }) => ({ host, queue: schedule.queueOf(host) }));
  for (const { host, from, to, nodes } of move) {
    const queue = schedule.queueOf(host);
    schedule.assign(host, queue.slice(0, from).concat(nodes, queue.slice(to)));
  }
  schedule.retime();
  if (schedule.makespan <= makespan + allowance) return;
  for (const { host, queue } of before) schedule.assign(host, queue);
  schedule.retime();
}

/** Cools from the shortest schedule so far until the work reaches `budget`, or the makespan `goal`. */
export function anneal(schedule: Schedule, random: Random, budget: number, goal: number): void {
  schedule.load(schedule.shortest.queues);
  const length = schedule.makespan - schedule.network.progress.now;
  const begun = schedule.work;
  let temperature = 0;
  for (let count = 0; schedule.work < budget && schedule.shortest.makespan > goal; count++) {
    if (count % MOVES_PER_TEMPERATURE === 0) {
      temperature = length * HOT * (COLD / HOT) ** ((schedule.work - begun) / (budget - begun));
    }
    const move = propose(schedule, random);
    if (move.length) attempt(schedule, move, -temperature * Math.log(random()));
  }
}
