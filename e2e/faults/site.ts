// A site whose real translator talks to an invented cluster. Only the transfer of files is stood in for.
import { createHash } from 'node:crypto';
import { someLogin } from '../../server/broker/testing';
import { type Task, tasksOf } from '../../server/model/launch';
import { translatorFor } from '../../server/sites/kinds';
import type { Collected, Site } from '../../server/sites/site';
import { readMarks, withdrawByClaim } from '../../server/translators/wrapper';
import type { Cluster } from './cluster';
import type { Wire } from './wire';

export const OUTPUT = 'result';
export const outputHashOf = (attempt: string): string => createHash('sha256').update(attempt).digest('hex');

/** `unlisted` gets the attempts of which the scheduler, truly or not, showed no record. */
export function inventedSite(cluster: Cluster, wire: Wire, unlisted: Set<string>): Site {
  const { kind } = cluster.scheduler;
  const translator = translatorFor(kind);
  const { survey } = someLogin(0, kind, { nodes: [{ cpus: 4 }] });
  const unused = (): never => {
    throw new Error('No simulated job needs this.');
  };

  function collected({ id }: Task): [string, Collected] {
    const { hasOutput, isDiscarded } = cluster.folder(id);
    const outputs =
      hasOutput && !isDiscarded ? [{ path: OUTPUT, hash: outputHashOf(id), size: 1, executable: false }] : [];
    return [id, { logs: {}, outputs, unmatched: outputs.length ? [] : [OUTPUT] }];
  }

  return {
    survey: () => wire.send('survey', () => survey as NonNullable<typeof survey>),
    stage: () => wire.send('stage', () => {}),
    submit(launch) {
      cluster.launches.set(launch.token, launch);
      for (const { id } of tasksOf(launch)) cluster.folder(id);
      return wire.converse(translator.submit(launch));
    },
    async find(launch) {
      const unknown = tasksOf(launch).filter(({ id }) => !cluster.knows(id));
      const found = await wire.converse(translator.find(launch));
      if (!found) for (const { id } of unknown) if (cluster.hasEnded(id)) unlisted.add(id);
      return found;
    },
    async status(tasks, settings) {
      const { lies } = wire;
      const unknown = tasks.filter(({ id }) => !cluster.knows(id));
      const statuses = await wire.converse(translator.status(tasks, settings));
      for (const task of tasks) {
        const isExcused = wire.lies > lies || unknown.includes(task) || !cluster.knows(task.id);
        if (statuses.get(task.id)?.state === 'gone' && isExcused) unlisted.add(task.id);
      }
      return statuses;
    },
    marks: (tasks) => wire.converse(readMarks(tasks)),
    cancel: (tasks, settings) => wire.converse(translator.cancel(tasks, settings)),
    hold: (tasks, settings) => wire.converse(translator.hold(tasks, settings)),
    release: (tasks, settings) => wire.converse(translator.release(tasks, settings)),
    withdraw: (tasks, settings) => wire.converse(translator.withdraw(tasks, settings)),
    collect: (tasks) => wire.send('collect', () => new Map(tasks.map(collected))),
    async discard(tasks) {
      await wire.send('discard', () => {
        for (const { id } of tasks) cluster.folder(id).isDiscarded = true;
      });
      await wire.converse(withdrawByClaim(tasks));
    },
    ...{ probe: unused, instruct: unused, fetchCheckpoint: unused, readLog: unused, keep: unused },
    ...{ connect: unused, signIn: unused, leave: unused, close: unused },
  };
}
