import { readDocument } from '@/server/model/document';
import { InputError } from '@/server/model/errors';
import { validate } from '@/server/model/fields';
import { requestFormatOf } from '@/server/model/formats';
import type { JobSpec } from '@/server/model/job';
import { type JobFile, jobFile, toJobFile } from '@/server/model/job-file';
import type { Observation } from '@/server/model/observation';
import { observationFile } from '@/server/model/observation-file';
import { formatDec, formatRa, parseCoordinates } from '@/server/sky';
import { readRequests } from '@/server/translators/requests';
import { type Codec, trimmed } from '../form/codecs';
import { type FormShape, valueAt } from '../form/draft';
import { JOB_FORM } from '../submit/job-form';

/** A number is from a file. Unless it is typed over, it is submitted with all its digits. */
const angle = (format: (degrees: number) => string): Codec => ({
  ...trimmed,
  show: (value) => (typeof value === 'number' ? format(value) : String(value)),
});

/** For files in the form that `toJobFile` gives. */
export const OBSERVE_FORM: FormShape<JobSpec, JobFile> = {
  schema: jobFile,
  codecs: {
    ...JOB_FORM.codecs,
    'observe.target.ra': angle(formatRa),
    'observe.target.dec': angle(formatDec),
    ...Object.fromEntries(Object.entries(JOB_FORM.codecs).map(([path, codec]) => [`reduce.${path}`, codec])),
  },
};

export const BLANK_OBSERVATION: JobFile = { observe: { exposures: [{ time: '60s' }] } };

export interface ImportedObservations {
  /** At least one. */
  jobs: JobFile[];
  source: string;
  notes: string[];
}

const SOURCES = { rtml: 'RTML document', lco: 'Las Cumbres request' };

/** Reads a job file, an RTML document or a Las Cumbres request. Throws an InputError that names line and cause. */
export function importObservations(text: string, file: string, now: number): ImportedObservations {
  const format = requestFormatOf(text, file);
  if (format) {
    const { jobs, notes } = readRequests(format, text, now, file);
    return { jobs: jobs.map((job) => toJobFile(validate(jobFile, job))), source: SOURCES[format], notes };
  }
  const spec = readDocument(jobFile, text, file).value;
  if (!spec.observe)
    throw new InputError([{ file, path: 'observe', message: 'is missing: open this job under Submit' }]);
  return { jobs: [toJobFile(spec)], source: 'job file', notes: [] };
}

/** Enough of a draft to draw: its target, and those of its limits that can be read. */
export function sketchOf(job: JobFile): Observation | undefined {
  const read = (keys: string[]): Observation | undefined =>
    observationFile.safeParse({
      exposures: { time: '1s' },
      ...Object.fromEntries(['target', ...keys].map((key) => [key, valueAt(job, `observe.${key}`)])),
    }).data;
  return read(['maxAirmass', 'twilight', 'windows'].filter((key) => read([key])));
}

/** Both coordinates, if the text is a whole position. "05 35" and "10,68" may be a right ascension alone. */
export function wholePosition(text: string): { ra: string; dec: string } | undefined {
  if (!/\d.*([+−–-]|,\s)/.test(text)) return undefined;
  try {
    const { ra, dec } = parseCoordinates(text);
    return { ra: formatRa(ra), dec: formatDec(dec) };
  } catch {
    return undefined;
  }
}
