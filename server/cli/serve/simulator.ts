// The process in which the server makes one study.
import { describeProblem, InputError, invalid } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { counted } from '../../model/units';
import { compare } from '../../simulator/compare';
import type { StudyNews, StudyOrder } from '../../simulator/study';
import { readTrace } from '../traces';

const server = process.ppid;
let told = 0;

function onProgress(progress: number): void {
  // No event is heard during a run, not even that of a server that was killed.
  if (process.ppid !== server) process.exit(1);
  if (progress - told < 0.01) return;
  told = progress;
  process.send?.({ progress } satisfies StudyNews);
}

async function carryOut({ file, plan, patience }: StudyOrder): Promise<StudyNews> {
  try {
    const trace = await readTrace(file, plan.processors);
    if (trace.jobs.length > LIMITS.simulationJobs) {
      throw invalid('', `it has more than ${counted(LIMITS.simulationJobs, 'job')}: use "gridbroker compare"`);
    }
    return { result: await compare(trace, plan, { patience, onProgress }) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The file's place on the server is not the user's business.
    const problems = error.problems.map((problem) => describeProblem({ ...problem, file: undefined }));
    return { error: `The trace cannot be used: ${problems.join('; ')}` };
  }
}

process.send?.(await carryOut(JSON.parse(process.argv[2] ?? '')), () => process.exit());
