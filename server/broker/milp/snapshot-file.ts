// A snapshot as users write it.
import { z } from 'zod';
import { toPatience } from '../../model/configuration/policy';
import { patienceFile } from '../../model/configuration/schema';
import { readDocument } from '../../model/document';
import * as field from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { sum } from '../../model/lists';
import { acceptableWait } from '../../model/satisfaction';
import { counted } from '../../model/units';
import type { Snapshot } from './types';

const cpus = field.wholeNumber(1, LIMITS.cpus);
const listOf = <Item extends z.ZodType>(item: Item, most: number): z.ZodArray<Item> =>
  z.array(item, { error: 'expected a list' }).max(most, `has more than ${most} entries`);

const machine = field.fields({
  name: field.word,
  cpus,
  running: listOf(field.fields({ cpus, left: field.duration }), LIMITS.listItems).default([]),
});

const job = field.fields({
  id: field.word,
  cpus: cpus.default(1),
  time: field.duration,
  waited: field.durationOrNone.default(0),
  acceptableWait: field.durationOrNone.optional(),
  machines: field.listOf(field.word).optional(),
});

const snapshotFile = field
  .fields({
    patience: patienceFile.optional(),
    machines: listOf(machine, LIMITS.snapshotMachines),
    jobs: listOf(job, LIMITS.listItems),
  })
  .transform(({ patience, machines, jobs }, context): Snapshot => {
    const refuse = (message: string, ...path: (string | number)[]): void =>
      context.addIssue({ code: 'custom', path, message });
    for (const [at, { name, cpus, running }] of machines.entries()) {
      const taken = sum(running, (each) => each.cpus);
      if (taken > cpus) refuse(`they take ${taken} of its ${counted(cpus, 'cpu')}`, 'machines', at, 'running');
      if (machines.findIndex((other) => other.name === name) < at)
        refuse(`"${name}" is there twice`, 'machines', at, 'name');
    }
    const queued = jobs.map(({ id, cpus, time, waited, acceptableWait: own, machines: names }, at) => {
      const unknown = names?.find((name) => !machines.some((each) => each.name === name));
      const able = machines.flatMap((each, index) =>
        each.cpus >= cpus && (names?.includes(each.name) ?? true) ? index : [],
      );
      if (jobs.findIndex((other) => other.id === id) < at) refuse(`"${id}" is there twice`, 'jobs', at, 'id');
      if (unknown) refuse(`no machine is named "${unknown}"`, 'jobs', at, 'machines');
      else if (!able.length) refuse(`no machine that it may use has ${counted(cpus, 'cpu')}`, 'jobs', at, 'cpus');
      const dueSeconds = Math.floor(acceptableWait(toPatience(patience), time, own) - waited);
      return { id, cpus, seconds: time, dueSeconds, machines: able };
    });
    return {
      machines: machines.map(({ running, ...same }) => ({
        ...same,
        running: running.map(({ cpus, left }) => ({ cpus, seconds: left })),
      })),
      jobs: queued,
    };
  });

export function readSnapshot(text: string, file: string): Snapshot {
  return readDocument(snapshotFile, text, file).value;
}
