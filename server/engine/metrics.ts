// The engine's figures for Prometheus. All come from its memory, so jobs that have ended cost nothing.
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { CAUSE_LABELS, LIVE_STATES } from '../model/states';
import type { Engine } from './engine';

const LOADS = {
  cpus: ['gridbroker_resource_cpus', 'Processors at the resource.'],
  busyCpus: ['gridbroker_resource_busy_cpus', "Processors in use there, by anyone's jobs."],
  waitingJobs: ['gridbroker_resource_waiting_jobs', "Jobs that wait there, also other people's."],
} as const;

export function engineMetrics({ context: { queue, broker }, stations }: Engine): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, prefix: 'gridbroker_engine_', eventLoopMonitoringPrecision: 100 });
  const gauge = (name: string, help: string, label: string, values: () => Iterable<[string, number]>): Gauge =>
    new Gauge({
      ...{ name, help, labelNames: [label], registers: [registry] },
      collect() {
        this.reset();
        for (const [key, value] of values()) this.set({ [label]: key }, value);
      },
    });

  gauge('gridbroker_jobs', 'Jobs that have not ended.', 'state', () => {
    const counts = new Map(LIVE_STATES.map((state) => [state, 0]));
    for (const { state } of queue.jobs.values()) counts.set(state, (counts.get(state) ?? 0) + 1);
    return counts;
  });
  for (const key of ['cpus', 'busyCpus', 'waitingJobs'] as const) {
    const [name, help] = LOADS[key];
    gauge(name, help, 'resource', () =>
      broker
        .loads(Date.now())
        .flatMap((load): [string, number][] => (load.resource ? [[load.resource, load[key]]] : [])),
    );
  }
  gauge('gridbroker_telescope_alarm', 'Whether the telescope has an alarm.', 'resource', () =>
    [...stations.telescopes.network.byLogin.values()].map((one) => [one.name, one.view(false).alarm ? 1 : 0]),
  );

  const ended = new Counter({
    name: 'gridbroker_jobs_ended_total',
    help: 'Jobs that have ended under this engine.',
    labelNames: ['cause'],
    registers: [registry],
  });
  // A series that starts at 1 shows no increase.
  for (const cause of Object.keys(CAUSE_LABELS)) ended.inc({ cause }, 0);
  queue.on('ended', ({ cause }) => ended.inc({ cause }));
  return registry;
}
