import { stringify } from 'yaml';
import { readDocument } from '../../model/document';
import { totalMemory } from '../../model/job';
import { toJobFile } from '../../model/job-file';
import type { BatchKind } from '../../model/kinds';
import { resourceFile } from '../../model/resource';
import { translators } from '../../translators';
import { readUserFile } from '../files';
import type { JobFlags } from '../job-flags';
import { readJob, specOf } from '../job-source';
import type { JsonOption } from '../output';
import { located } from '../problems';

interface Options extends JobFlags, JsonOption {
  to: BatchKind | 'job';
  site?: string;
}

export async function translate(file: string, { to, site, json, ...flags }: Options): Promise<void> {
  const { job, notes, locate } = await readJob(file, await readUserFile(file), flags);
  const spec = await located(locate, () => specOf(job));
  if (to === 'job') {
    // Scripts read this figure, for one node, however the job gave its memory.
    const total = totalMemory(spec);
    const memoryBytes = total && Math.ceil(total / (spec.nodes ?? 1));
    process.stdout.write(
      json ? `${JSON.stringify({ ...spec, memoryBytes, notes })}\n` : stringify(toJobFile(spec), { lineWidth: 0 }),
    );
    return;
  }
  const settings = site ? readDocument(resourceFile, await readUserFile(site), site).value : {};
  const script = await located(locate, () => translators[to].translate(spec, settings));
  process.stdout.write(json ? `${JSON.stringify({ kind: to, script, notes })}\n` : script);
}
