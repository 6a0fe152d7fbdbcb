import { objections } from '../model/admission';
import { InputError } from '../model/errors';
import type { JobSpec } from '../model/job';
import { isOperator } from '../model/rights';
import type { Viewer } from '../model/views';
import { policyFor } from '../store/configuration';
import type { Database } from '../store/database';

/** Every way of submitting passes here. */
export async function checkAdmission(db: Database, viewer: Viewer, spec: JobSpec): Promise<void> {
  const problems = objections(await policyFor(db, viewer), viewer.id, spec);
  if ((spec.priority ?? 0) > 0 && !isOperator(viewer)) {
    problems.push({ path: 'priority', message: 'only an operator may raise it above 0' });
  }
  if (spec.observe?.urgent && !isOperator(viewer)) {
    problems.push({ path: 'observe.urgent', message: "only an operator may have others' exposures aborted" });
  }
  if (problems.length) throw new InputError(problems);
}
