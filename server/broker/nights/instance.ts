// The files of `observe plan` and `observe sky`. Their rules are those of the planner with nothing added: durations
// include all overheads, and the Moon counts even when it has set.

import { z } from 'zod';
import { parseMoment } from '../../model/calendar';
import * as field from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { bearing } from '../../model/sky-fields';
import { type Coordinates, parseDec, parseRa, type Site, type Span, TWILIGHTS, type Twilight } from '../../sky';
import type { NightProblem, NightRequest } from './types';

const id = field.text(LIMITS.nameLength);
const moment = field.scalar((text) => parseMoment(field.checkText(text, LIMITS.nameLength), 'UTC'));
const filters = field.listOf(id).default([]);
/** For people: the plan does not use it. */
const name = id.optional();
const site = field.fields({
  name,
  latitude: bearing('N', 'S', 90),
  longitude: bearing('E', 'W', 360),
  elevation: field.decimal(-500, 9000).default(0),
});
const target = field.fields({ name, ra: field.scalar(parseRa), dec: field.scalar(parseDec) });

const isInOrder = ({ start, end }: Span): boolean => start <= end;
const BACKWARDS = { path: ['end'], error: 'is before the start' };

function distinct<Item extends { id: string }>(item: z.ZodType<Item>, most: number): z.ZodType<Item[]> {
  return z
    .array(z.unknown(), 'expected a list')
    .max(most, `more than ${most.toLocaleString('en')}`)
    .pipe(z.array(item))
    .superRefine((items, context) => {
      const seen = new Set<string>();
      for (const [at, { id }] of items.entries()) {
        if (seen.has(id)) context.addIssue({ code: 'custom', path: [at, 'id'], message: `"${id}" is used twice` });
        seen.add(id);
      }
    });
}

const telescope = field.fields({
  id,
  name,
  site,
  aperture: field.decimal(0, 100),
  filters,
  minAltitude: field.decimal(-90, 90).default(0),
});

const request = field
  .fields({
    id,
    name,
    target,
    duration: field.decimal(0.001, LIMITS.timeSeconds),
    priority: field.decimal(0.001, 1e6).default(1),
    filters,
    minAperture: field.decimal(0, 100).optional(),
    windows: field.listOf(field.fields({ start: moment, end: moment }).refine(isInOrder, BACKWARDS)).default([]),
    maxAirmass: field.decimal(1, Infinity).optional(),
    minMoonSeparation: field.decimal(0, 180).optional(),
    twilight: field.oneOf(Object.keys(TWILIGHTS) as Twilight[]).default('astronomical'),
  })
  .transform(({ duration, twilight, ...same }): NightRequest => ({ ...same, seconds: duration, light: twilight }));

const slotsIn = ({ start, end, slotSeconds }: NightProblem): number => (end - start) / 1000 / slotSeconds;

export const nightInstance: z.ZodType<NightProblem> = z
  .object(
    {
      start: moment,
      end: moment,
      slotSeconds: field.wholeNumber(1, 86_400),
      telescopes: distinct(telescope, LIMITS.plannedTelescopes),
      requests: distinct(request, LIMITS.plannedRequests),
    },
    'expected a mapping with start, end, slotSeconds, telescopes and requests',
  )
  .refine(isInOrder, BACKWARDS)
  .transform((instance, context): NightProblem => {
    const slots = slotsIn(instance);
    if (
      slots > LIMITS.plannedSlots ||
      slots * instance.telescopes.length * instance.requests.length > LIMITS.plannedStarts
    ) {
      const message = `gives ${Math.floor(slots).toLocaleString('en')} slots, too many for this plan; use longer slots or fewer nights`;
      context.addIssue({ code: 'custom', path: ['slotSeconds'], message });
    }
    return { ...instance, moonAlwaysCounts: true };
  });

export const skyCase: z.ZodType<{ site: Site; time: number; target: Coordinates }> = z.object(
  { site, time: moment, target },
  'expected a mapping with site, time and target',
);
