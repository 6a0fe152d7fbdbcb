// A telescope in the registry. What is left out is read from its devices, where they can say.

import { z } from 'zod';
import * as field from './fields';
import { isTelescope, TELESCOPE_KINDS } from './kinds';
import { isUrl } from './origins';
import * as sky from './sky-fields';

const device = field.matching(/^[ -~]+$/, 'the name of an INDI device');

const place = field
  .text(2000)
  .refine((text) => text.startsWith('/') || isUrl(text), 'is neither an absolute path nor an http(s) URL');

type FiltersInput = field.Scalar | field.Scalar[] | Record<string, field.Scalar | field.Scalar[]>;

/** `[B, V, R]`, or each name with its aliases: `{Red: [R, rp]}`. */
const filters: z.ZodType<Record<string, string[]>, FiltersInput> = z.preprocess(
  (input: FiltersInput) =>
    typeof input === 'object' && !Array.isArray(input)
      ? input
      : Object.fromEntries([input].flat().map((name) => [name, []])),
  field.mappingOf(/^[!-~][ -~]{0,39}$/, 'a filter name', field.listOf(sky.filterName)),
);

/** East is positive, from -180 to 180. */
export const signedLongitude = (degrees: number): number => degrees - 360 * Math.round(degrees / 360);

export const HOOKS = ['cool', 'warm', 'focus', 'centre'] as const;
export type Hook = (typeof HOOKS)[number];

const telescopeFields = field.fields({
  site: field
    .fields({
      latitude: sky.bearing('N', 'S', 90),
      longitude: sky.bearing('E', 'W', 360).transform(signedLongitude),
      /** Metres. */
      elevation: field.decimal(-500, 9000, /\s*m$/).default(0),
    })
    .optional(),
  aperture: sky.aperture.optional(),
  fieldOfView: sky.fieldOfView.optional(),
  filters: filters.optional(),
  minAltitude: sky.degrees(0, 89).default(20),
  /** To either side of the meridian. It is written as a time, and read as hours. */
  maxHourAngle: field.duration
    .refine((seconds) => seconds <= 12 * 3600, 'must be at most 12h')
    .transform((seconds) => seconds / 3600)
    .optional(),
  /** Degrees a second. */
  slewRate: field.decimal(0.01, 100).default(2),
  /** After each slew. */
  settle: sky.seconds.default(10),
  /** After each frame. */
  readout: sky.seconds.default(5),
  /** On the twilight sky, or parked in front of a lit panel. */
  flats: field.oneOf(['sky', 'panel']).default('sky'),
});

const indiFields = field.fields({
  host: field.host,
  port: field.port.default(7624),
  /** Each is needed only where the server has more than one of its kind. */
  mount: device.optional(),
  camera: device.optional(),
  wheel: device.optional(),
  dome: device.optional(),
  weather: device.optional(),
  watchdog: device.optional(),
  /** With nothing to do for this long, it parks and closes. */
  idle: field.duration.default(600),
  /** An older reading counts as bad weather. */
  weatherMaxAge: field.duration.default(180),
  /** How long the weather must have been good again. */
  reopenAfter: sky.seconds.default(600),
  /** The watchdog parks and closes once it has heard nothing from us for this long. */
  watchdogAfter: field.duration
    .refine((seconds) => seconds >= 5 && seconds <= 3600, 'must be from 5s to 1h')
    .default(120),
  /** Shell commands of the site's own. */
  hooks: field
    .fields({
      cool: field.shellText.optional(),
      warm: field.shellText.optional(),
      focus: field.shellText.optional(),
      centre: field.shellText.optional(),
    })
    .default({}),
});

const rtmlFields = field.fields({
  /** A folder that requests are written into, or a URL that they are posted to. */
  requests: place,
  /** A folder that the observatory writes into, or a URL that gives the latest reply to the request {uid}. */
  replies: place.refine((text) => !isUrl(text) || text.includes('{uid}'), 'needs {uid} where the id of a request goes'),
  /** Images are fetched only from below these URLs, and from the folder of replies. */
  images: field.listOf(field.text(2000).refine(isUrl, 'is not an http(s) URL')).default([]),
  /** Holds the value of the Authorization header. */
  authorizationFile: field.text(4000).optional(),
  /** As the observatory knows us. */
  user: field.text(200).optional(),
  project: field.text(200).optional(),
});

export type TelescopeSettings = z.output<typeof telescopeFields>;
export type IndiSettings = z.output<typeof indiFields>;
export type RtmlSettings = z.output<typeof rtmlFields>;

export const DEFAULT_TELESCOPE: TelescopeSettings = telescopeFields.parse({});

/** The keys that a telescope adds to a resource. */
export const telescopeShape = {
  telescope: telescopeFields.optional(),
  indi: indiFields.optional(),
  rtml: rtmlFields.optional(),
};

const COMPUTING_KEYS = 'ssh runAs workdir setup partitions allowance cpus memory speed'.split(' ');

type Resource = z.output<z.ZodObject<typeof telescopeShape>> & { kind: string };

/** That a resource has the keys of its kind, and no others. */
export function checkTelescope(resource: Resource, context: z.RefinementCtx): void {
  const { kind, telescope, rtml } = resource;
  const refuse = (path: string, message: string): void => context.addIssue({ code: 'custom', path: [path], message });
  const foreign = [
    ...TELESCOPE_KINDS.filter((other) => other !== kind),
    ...(isTelescope(kind) ? COMPUTING_KEYS : ['telescope']),
  ];
  for (const [key, value] of Object.entries(resource)) {
    if (value !== undefined && foreign.includes(key)) refuse(key, `does not apply to the kind ${kind}`);
  }
  if (isTelescope(kind) && !resource[kind]) refuse(kind, 'is required: it says how the telescope is reached');
  if (kind !== 'rtml') return;
  for (const key of ['site', 'aperture', 'filters'] as const) {
    if (!telescope?.[key]) refuse(`telescope.${key}`, 'is required, since RTML has no way to ask');
  }
  if (rtml && rtml.requests === rtml.replies) refuse('rtml.replies', 'must differ from requests');
}
