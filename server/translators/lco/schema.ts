// A request group of the Observatory Control System's portal, as far as we can honour it. Any other key is refused.

import { z } from 'zod';
import * as field from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { isMapping } from '../../model/lists';
import { parseDec, parseRa } from '../../sky';
import { NOT_HONOURED } from '../requests/jobs';

const text = field.text(1000);
/** Scalars are read as text. Python's None turns up in saved replies. */
const isUnset = (value: unknown): boolean => value === null || ['', 'null', 'None'].includes(value as string);

/** `described` are the keys that only describe a request, or that the portal adds. */
function mapping<Shape extends z.ZodRawShape>(shape: Shape, described = ''): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const ignored = described.split(' ');
  const strict = z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map(() => NOT_HONOURED).join('\n')
        : issue.input === undefined
          ? 'is required'
          : 'expected a mapping of keys to values',
  });
  const relevant = (input: object): object =>
    Object.fromEntries(Object.entries(input).filter(([key, value]) => !isUnset(value) && !ignored.includes(key)));
  return z.preprocess((input) => (isMapping(input) ? relevant(input) : input), strict);
}

const list = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z.array(item, 'expected a list').min(1, 'is empty').max(LIMITS.listItems, `has more than ${LIMITS.listItems} items`);

function only<const Choice extends string>(...choices: Choice[]): field.Field<Choice> {
  return field.scalar((written) => {
    const choice = choices.find((choice) => choice === written.trim().toUpperCase());
    if (!choice) throw new Error(`${written} ${NOT_HONOURED}; ${choices.join(', ')} can`);
    return choice;
  });
}

const zero = field
  .scalar((written) => {
    if (Number(written) !== 0) throw new Error(`a value other than 0 ${NOT_HONOURED}`);
  })
  .optional();
const noExtras = mapping({}).optional();

const instrumentConfig = mapping(
  {
    exposure_time: field.decimal(0, 86_400),
    exposure_count: field.wholeNumber(1, LIMITS.frames),
    optical_elements: mapping({ filter: text.optional() }).optional(),
    rois: z.array(z.unknown()).max(0, NOT_HONOURED).optional(),
    extra_params: mapping({
      bin_x: field.wholeNumber(1, 16).default(1),
      bin_y: field.wholeNumber(1, 16).default(1),
      offset_ra: zero,
      offset_dec: zero,
      defocus: zero,
    })
      .refine(({ bin_x, bin_y }) => bin_x === bin_y, `binning that is not square ${NOT_HONOURED}`)
      .optional(),
  },
  'mode',
);

const target = mapping(
  {
    type: only('ICRS').optional(),
    name: text.optional(),
    ra: field.scalar(parseRa).optional(),
    dec: field.scalar(parseDec).optional(),
    proper_motion_ra: zero,
    proper_motion_dec: zero,
    extra_params: noExtras,
  },
  'epoch parallax',
);

const guiding = mapping(
  { mode: text.default('OFF'), optional: field.flag.default(true), extra_params: noExtras },
  'optical_elements exposure_time',
).refine(
  ({ mode, optional }) => optional || mode.toUpperCase() === 'OFF',
  `guiding that is not optional ${NOT_HONOURED}`,
);

const configuration = mapping(
  {
    type: only('EXPOSE', 'STANDARD', 'BIAS', 'DARK', 'SKY_FLAT'),
    target: target.optional(),
    constraints: mapping({
      max_airmass: field.decimal(1, 25).default(1.6),
      min_lunar_distance: field.decimal(0, 180).default(30),
      max_lunar_phase: field.decimal(0, 1).default(1),
      extra_params: noExtras,
    }).prefault({}),
    instrument_configs: list(instrumentConfig),
    acquisition_config: mapping({ mode: only('OFF').optional(), extra_params: noExtras }, 'exposure_time').optional(),
    guiding_config: guiding.optional(),
    fill_window: field.flag.refine((fill) => !fill, NOT_HONOURED).optional(),
    extra_params: noExtras,
  },
  'id instrument_type priority',
);

const hours = field.decimal(0.01, 366 * 24);

const request = mapping(
  {
    location: mapping({
      telescope_class: field.matching(/^\d+m\d$/i, 'a class such as 1m0').optional(),
      site: text.optional(),
      enclosure: text.optional(),
      telescope: text.optional(),
    }).optional(),
    configurations: list(configuration),
    configuration_repeats: field.wholeNumber(1, LIMITS.listItems).default(1),
    windows: z.array(mapping({ start: text.optional(), end: text }), 'expected a list').default([]),
    cadence: mapping({ start: text, end: text, period: hours, jitter: hours }).optional(),
    optimization_type: only('TIME', 'AIRMASS').optional(),
    extra_params: noExtras,
  },
  'id duration observation_note state modified created acceptability_threshold',
);

export const requestGroup = mapping(
  {
    name: field.text(LIMITS.nameLength).optional(),
    proposal: text.optional(),
    observation_type: only('NORMAL', 'RAPID_RESPONSE', 'TIME_CRITICAL').default('NORMAL'),
    operator: only('SINGLE', 'MANY').optional(),
    ipp_value: field.decimal(0, 100).default(1),
    requests: list(request),
  },
  'id submitter submitter_id created modified state',
);

/** A page of the portal's list. */
export const requestGroups = mapping({ results: list(requestGroup) }, 'count next previous');

export const singleConfiguration: z.ZodType<Configuration> = configuration;

export type RequestGroup = z.output<typeof requestGroup>;
export type Request = z.output<typeof request>;
export type Configuration = z.output<typeof configuration>;
