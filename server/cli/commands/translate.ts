import { randomUUID } from 'node:crypto';
import { stringify } from 'yaml';
import { readDocument } from '../../model/document';
import { invalid } from '../../model/errors';
import type { RequestFormat } from '../../model/formats';
import { type JobSpec, totalMemory } from '../../model/job';
import { toJobFile } from '../../model/job-file';
import type { BatchKind } from '../../model/kinds';
import { resourceFile } from '../../model/resource';
import { translators } from '../../translators';
import { readUserFile } from '../files';
import type { JobFlags } from '../job-flags';
import { readJob, specOf } from '../job-source';
import { type JsonOption, tell } from '../output';
import { located } from '../problems';
import { readSource } from '../request-source';

interface Options extends JobFlags, JsonOption {
  to: BatchKind | RequestFormat | 'job';
  site?: string;
  instrument?: string;
}

/** Several come only from a document with several observations. */
type Specs = [JobSpec, ...JobSpec[]];

async function asOurOwn(specs: Specs, notes: string[], json?: boolean): Promise<string> {
  const [spec] = specs;
  if (specs.length > 1) {
    const { asWorkflow } = await import('../../translators/requests');
    return json
      ? `${JSON.stringify({ jobs: specs, notes })}\n`
      : stringify(asWorkflow(specs.map(toJobFile)), { lineWidth: 0 });
  }
  // Scripts read this figure, for one node, however the job gave its memory.
  const total = totalMemory(spec);
  const memoryBytes = total && Math.ceil(total / (spec.nodes ?? 1));
  return json ? `${JSON.stringify({ ...spec, memoryBytes, notes })}\n` : stringify(toJobFile(spec), { lineWidth: 0 });
}

async function asRequest(
  specs: Specs,
  to: RequestFormat,
  note: (text: string) => void,
  instrument?: string,
): Promise<string> {
  const [{ name, project, requirements, reduce }] = specs;
  const observations = specs.flatMap(({ observe }) => observe ?? []);
  if (observations.length === 0)
    throw invalid('--to', `only an observation, a file with "observe", can be written as ${to}`);
  if (requirements) note('requirements are left out: only this broker can match them');
  if (reduce) note('reduce is left out: only this broker can run it');
  const envelope = { time: Date.now(), name, project, note };
  return to === 'rtml'
    ? (await import('../../translators/rtml/write')).writeRtml(observations, {
        ...envelope,
        uid: `gridbroker-${randomUUID()}`,
      })
    : (await import('../../translators/lco/write')).writeLco(observations, { ...envelope, instrument });
}

async function asScript([spec]: Specs, to: BatchKind, site?: string): Promise<() => string> {
  if (spec.observe) throw invalid('--to', 'an observation can be written as rtml, lco or job, but not for a cluster');
  const settings = site ? readDocument(resourceFile, await readUserFile(site), site).value : {};
  return () => translators[to].translate(spec, settings);
}

export async function translate(file: string, { to, site, instrument, json, ...flags }: Options): Promise<void> {
  const source = await readSource(file);
  const { notes } = source;
  const [first = source.text, ...others] = source.requests.map((request) => JSON.stringify(request));
  const { job, locate, notes: more } = await readJob(file, first, flags);
  notes.push(...more);
  const jobs = [job];
  for (const text of others) jobs.push((await readJob(file, text, flags)).job);
  const specs = (await located(locate, () => Promise.all(jobs.map(specOf)))) as Specs;
  if (to === 'job') {
    process.stdout.write(await asOurOwn(specs, notes, json));
    return;
  }
  const note = (text: string): void => {
    if (notes.includes(text)) return;
    notes.push(text);
    tell(`${file}: ${text}`);
  };
  const write =
    to === 'rtml' || to === 'lco' ? () => asRequest(specs, to, note, instrument) : await asScript(specs, to, site);
  const script = await located(locate, write);
  process.stdout.write(json ? `${JSON.stringify({ kind: to, script, notes })}\n` : script);
}
