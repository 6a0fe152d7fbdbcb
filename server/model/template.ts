// A template is a job with blanks. A parameter reaches the job as a variable, so its value is never part of a script.
import { z } from 'zod';
import { InputError, type Problem } from './errors';
import * as field from './fields';
import type { StoredFile } from './job';
import { type JobFile, jobFields, jobFile } from './job-file';
import { LIMITS } from './limits';
import { isMapping } from './lists';
import { nearestKey } from './nearest-key';
import { type Sweep, sweepField, toSweepFile, valueList, type WrittenValues } from './sweep';
import { formatSize } from './units';
import { isShellOwn, VARIABLE, VARIABLE_NAME } from './variables';
import type { Person } from './views';

export const PARAMETER_TYPES = ['text', 'number', 'integer', 'choice'] as const;

/** The fields in which `{{NAME}}` stands for a parameter. None of them is run or evaluated. */
const FILLED = [
  ...['name', 'cpus', 'nodes', 'ranks', 'memory', 'memoryPerCpu', 'disk', 'time', 'gpus'],
  ...['resource', 'partition', 'account', 'qos', 'queue', 'project', 'workdir'],
];
const BLANK = /\{\{\s*(\w+)\s*\}\}/g;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

const bound = field.matching(DECIMAL, 'a number').transform(Number).optional();

const parameterFields = field.fields({
  label: field.text(LIMITS.nameLength).optional(),
  help: field.text(1000).optional(),
  type: field.oneOf(PARAMETER_TYPES).optional(),
  choices: valueList.optional(),
  min: bound,
  max: bound,
  default: field.text().optional(),
});
export type ParameterFile = z.input<typeof parameterFields>;

export interface Parameter extends z.output<typeof parameterFields> {
  name: string;
  type: (typeof PARAMETER_TYPES)[number];
}

/** `BAND:` is a text that must be given, and `BAND: r` one with a default. */
const parameter = z.preprocess(
  (input: ParameterFile | field.Scalar) => (typeof input === 'object' ? input : input === '' ? {} : { default: input }),
  parameterFields,
);

const templateFields = field.fields({
  name: field.word.refine(
    (name) => !/^\d+$/.test(name),
    "must not be a number, which would be taken for a template's id",
  ),
  description: field.text(1000).optional(),
  parameters: field.mappingOf(VARIABLE, VARIABLE_NAME, parameter).optional(),
  job: z.custom<JobFile>(isMapping, 'expected a mapping with the keys of a job file'),
});

/** A template as users write it, in a file, the form or the API. */
export type TemplateFile = z.input<typeof templateFields>;

/** The fields as JSON Schema can state them. */
export const templateShape: z.ZodType = templateFields.extend({ job: jobFields });

export interface Template {
  name: string;
  description?: string;
  parameters: Parameter[];
  /** As written, with its blanks. */
  job: JobFile;
}

export interface TemplateRow extends Pick<Template, 'name' | 'description' | 'parameters'> {
  id: number;
  owner: Person;
  /** Whether every user may see and run it. */
  shared: boolean;
  /** Grows with each save. */
  version: number;
  savedAt: number;
}

export interface TemplateDetail extends TemplateRow, Template {
  inputs: StoredFile[];
}

export const templateFile: z.ZodType<Template, TemplateFile> = templateFields.transform((file, context) => {
  const parameters = Object.entries(file.parameters ?? {}).map(
    ([name, own]): Parameter => ({ ...own, name, type: own.type ?? impliedType(own) }),
  );
  const template = { ...file, parameters };
  for (const { path, message } of faultsOf(template)) context.addIssue({ code: 'custom', path: [path], message });
  return template;
});

function impliedType({ choices, min, max }: z.output<typeof parameterFields>): Parameter['type'] {
  return choices ? 'choice' : (min ?? max) === undefined ? 'text' : 'number';
}

export function toTemplateFile({ name, description, parameters, job }: Template): TemplateFile {
  const written = parameters.map(({ name, ...own }) => [name, own]);
  return { name, description, parameters: written.length ? Object.fromEntries(written) : undefined, job };
}

const blanksIn = (value: unknown): string[] =>
  Array.from(JSON.stringify(value ?? '').matchAll(BLANK), ([, name = '']) => name);

/** The field whose blank this parameter fills. Such a one is the same for all jobs of an array. */
export function fieldFilledBy(job: JobFile, name: string): string | undefined {
  return FILLED.find((key) => blanksIn(job[key as keyof JobFile]).includes(name));
}

function* faultsOf({ parameters, job }: Template): Generator<Problem> {
  if (parameters.length > LIMITS.templateParameters) {
    yield { path: 'parameters', message: `has more than ${LIMITS.templateParameters} items` };
    return;
  }
  if (JSON.stringify([parameters, job]).length > LIMITS.documentBytes) {
    yield { path: '', message: `is larger than ${formatSize(LIMITS.documentBytes)}` };
    return;
  }
  if (job.observe && parameters.length) yield { path: 'parameters', message: 'do not apply to an observation' };
  for (const one of parameters) {
    for (const [key, message] of parameterFaults(one, job)) yield { path: `parameters.${one.name}${key}`, message };
  }

  const names = parameters.map(({ name }) => name);
  for (const [key, value] of Object.entries(job)) {
    const isFilled = FILLED.includes(key);
    const stray = blanksIn(value).find((name) => names.includes(name) !== isFilled);
    if (!stray) continue;
    const message = isFilled
      ? `{{${stray}}} is not among the parameters`
      : `{{${stray}}} is not filled in here, where it could run as code: in a script, write "$${stray}"`;
    yield { path: `job.${key}`, message };
  }

  // The fields with blanks are checked once they are filled.
  const settled = Object.entries(job).filter(([key, value]) => !FILLED.includes(key) || !blanksIn(value).length);
  const isWhole = settled.length === Object.keys(job).length || !(job.command ?? job.script);
  const { error } = (isWhole ? jobFile : jobFields).safeParse(Object.fromEntries(settled));
  for (const { path, message } of error ? field.problemsOf(error) : []) yield { path: `job.${path}`, message };
}

function* parameterFaults(one: Parameter, { env, sweep }: JobFile): Generator<[key: string, message: string]> {
  const { name, type, choices, min, max } = one;
  if (isShellOwn(name) || /^(PATH|HOME|ENV|LD_\w+|GRIDBROKER_\w+)$/.test(name)) {
    yield ['', 'is a variable that a job relies on: choose another name'];
  }
  if (Object.hasOwn({ ...env, ...sweep }, name)) yield ['', "is set by the job's own env or sweep too"];
  if ((type === 'choice') !== Boolean(choices?.length))
    yield ['.choices', 'go with the type "choice", which needs some'];
  if ((min ?? max) !== undefined && type !== 'number' && type !== 'integer') yield ['.type', 'has no min or max'];
  if ((min ?? -Infinity) > (max ?? Infinity)) yield ['.max', 'is below min'];
  const fault = one.default === undefined ? undefined : valueField(one).safeParse(one.default).error?.issues[0];
  if (fault) yield ['.default', fault.message];
}

/** Reads one value. It stays text, as it was typed. */
function valueField({ type, choices = [], min = -Infinity, max = Infinity }: Parameter): field.Field<string> {
  return field.scalar((typed) => {
    if (type === 'text') return field.checkText(typed);
    const text = field.checkText(typed, LIMITS.nameLength).trim();
    if (type === 'choice') {
      const alike = choices.filter((choice) => choice.toLowerCase() === text.toLowerCase());
      const choice = choices.find((one) => one === typed) ?? (alike.length === 1 ? alike[0] : undefined);
      if (choice === undefined) throw new RangeError(`"${text}" is not one of ${choices.join(', ')}`);
      return choice;
    }
    if (!(type === 'integer' ? /^[+-]?\d+$/ : DECIMAL).test(text)) {
      throw new RangeError(`"${text}" is not ${type === 'integer' ? 'a whole number' : 'a number such as 0.5'}`);
    }
    if (Number(text) < min) throw new RangeError(`${text} is below the least, ${min}`);
    if (Number(text) > max) throw new RangeError(`${text} is above the most, ${max}`);
    return text;
  });
}

/** What a user puts in a template's blanks. */
export interface Filling {
  values?: Record<string, field.Scalar>;
  sweep?: Record<string, WrittenValues>;
}

const fillingFields = field.fields({
  values: field.mappingOf(VARIABLE, VARIABLE_NAME, field.text()).default({}),
  sweep: sweepField.optional(),
});

/** The job that the template makes with these values. Throws an InputError whose paths are those of the filling. */
export function fillTemplate({ name, parameters, job }: Template, filling: Filling): JobFile {
  const given = field.validate(fillingFields, filling);
  const values = new Map(Object.entries(given.values));
  const swept = new Map(given.sweep?.map((one) => [one.name, one.values]));
  const problems = [...unknownIn('values', values, parameters), ...unknownIn('sweep', swept, parameters)];
  const fixed = new Map<string, string>();
  const sweep: Sweep = [];

  for (const one of parameters) {
    const list = swept.get(one.name);
    const path = `${list ? 'sweep' : 'values'}.${one.name}`;
    const key = list && fieldFilledBy(job, one.name);
    const { data, error } = z.array(valueField(one)).safeParse(list ?? [values.get(one.name) ?? one.default]);
    if (list && values.has(one.name)) problems.push({ path, message: 'has both one value and a sweep' });
    else if (key) problems.push({ path, message: `fills "${key}", which all jobs of a sweep share` });
    else if (!data) problems.push({ path, message: error.issues[0]?.message ?? '' });
    else if (list) sweep.push({ name: one.name, values: data });
    else fixed.set(one.name, data.join());
  }
  if (sweep.length && job.array)
    problems.push({ path: 'sweep', message: 'cannot go with a template that is an array' });
  if (problems.length) throw new InputError(problems);

  const fill = (text: string): string => text.replace(BLANK, (_, blank) => fixed.get(blank) ?? '');
  const filled = Object.entries(job).map(([key, value]) => [
    key,
    FILLED.includes(key) && typeof value === 'string' ? fill(value) || undefined : value,
  ]);
  const result: JobFile = {
    name,
    ...Object.fromEntries(filled),
    ...(fixed.size > 0 && { env: { ...job.env, ...Object.fromEntries(fixed) } }),
    ...(sweep.length > 0 && { sweep: { ...job.sweep, ...toSweepFile(sweep) } }),
  };
  const { error } = jobFile.safeParse(result);
  if (!error) return result;
  throw new InputError(field.problemsOf(error).map((problem) => blamed(problem, job)));
}

function* unknownIn(part: string, given: Map<string, unknown>, parameters: Parameter[]): Generator<Problem> {
  const names = parameters.map(({ name }) => name);
  for (const name of given.keys()) {
    if (names.includes(name)) continue;
    const hint = names.length ? `did you mean "${nearestKey(name, names)}"?` : 'the template has none';
    yield { path: `${part}.${name}`, message: `is not a parameter; ${hint}` };
  }
}

/** A fault in a field with a blank is one of the parameter that filled it. */
function blamed({ path, message }: Problem, job: JobFile): Problem {
  const [name] = FILLED.includes(path) ? blanksIn(job[path as keyof JobFile]) : [];
  return name ? { path: `values.${name}`, message: `as ${path}: ${message}` } : { path, message };
}
