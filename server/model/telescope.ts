// A telescope in the registry. What is left out is read from its devices, where they can say.
import { z } from 'zod';
import * as field from './fields';
import * as sky from './sky-fields';

const device = field.matching(/^[ -~]+$/, 'the name of an INDI device');
const absolutePath = field.text(4000).refine((path) => path.startsWith('/'), 'must be an absolute path');
const address = field
  .text(2000)
  .refine((text) => /^https?:\/\//.test(text) && URL.canParse(text), 'is not an http(s) URL');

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
      elevation: sky.decimal(-500, 9000, /\s*m$/).default(0),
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
  slewRate: sky.decimal(0.01, 100).default(2),
  /** After each slew. */
  settle: sky.seconds.default(10),
  /** After each frame. */
  readout: sky.seconds.default(5),
  /** On the twilight sky, or parked in front of a lit panel. */
  flats: field.oneOf(['sky', 'panel']).default('sky'),
});

const indiFields = field.fields({
  host: field.matching(/^[\w:][\w.:-]*$/, 'a host name or address'),
  port: field.wholeNumber(1, 65_535).default(7624),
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
  reopenAfter: sky.seconds.default(900),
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

const rtmlFields = field
  .fields({
    /** Requests are written into `folder`, and replies are read from `replies`. */
    folder: absolutePath.optional(),
    replies: absolutePath.optional(),
    url: address.optional(),
    /** Holds the value of the Authorization header. */
    authorizationFile: absolutePath.optional(),
    /** As the observatory knows us. */
    user: field.text(200).optional(),
    project: field.text(200).optional(),
  })
  .refine(({ folder, url }) => !folder !== !url, 'give a folder or a url')
  .refine(({ folder, replies }) => !folder || (replies && replies !== folder), {
    path: ['replies'],
    message: 'is required: another folder, where the observatory leaves its replies',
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
