import type { z } from 'zod';
import * as field from './fields';
import type { Overrides } from './job';
import { LIMITS } from './limits';
import { formatDuration, formatSize } from './units';

/** Blank text takes the job's own value away. */
const orNone = (value: field.Field<string>): field.Field<string> =>
  field.scalar((text) => (text.trim() ? field.validate(value, text) : ''));

const alterationFields = field.fields({
  priority: field.priority.optional(),
  queue: orNone(field.word).optional(),
  resource: orNone(field.word).optional(),
  requirements: orNone(field.expression).optional(),
  cpus: field.wholeNumber(1, LIMITS.cpus).optional(),
  memory: field.size.optional(),
  time: field.duration.optional(),
});

/** What may be changed of a job that waits in the broker, as in a job file. */
export type AlterationFile = z.input<typeof alterationFields>;

export const alteration: z.ZodType<Overrides, AlterationFile> = alterationFields
  .refine((file) => Object.values(file).some((value) => value !== undefined), 'names nothing to change')
  .transform(({ memory, time, ...same }) => ({ ...same, memoryBytes: memory, timeSeconds: time }));

export function describeAlteration({ memoryBytes, timeSeconds, ...same }: Overrides): string {
  const memory = memoryBytes && formatSize(memoryBytes);
  return Object.entries({ ...same, memory, time: timeSeconds && formatDuration(timeSeconds) })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => (value === '' ? `no ${key}` : `${key} ${value}`))
    .join(', ');
}
