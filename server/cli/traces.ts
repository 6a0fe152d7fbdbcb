import { LIMITS } from '../model/limits';
import { readSwf } from '../simulator/swf';
import type { Trace } from '../simulator/types';
import { readPackedFile } from './packed-files';
import { located } from './problems';

/** Plain or gzip. `processors` stands in for the header's MaxProcs. */
export function readTrace(file: string, processors?: number): Promise<Trace> {
  return located(
    (problem) => ({ ...problem, file }),
    async () => readSwf(await readPackedFile(file, LIMITS.traceBytes), processors),
  );
}
