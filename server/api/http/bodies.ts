import { buffer } from 'node:stream/consumers';
import { invalid, messageOf } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { isMapping } from '../../model/lists';
import { formatSize, MiB } from '../../model/units';
import { limitedBody } from './streams';

const LARGEST_CALL_BYTES = 8 * MiB;

/** The body of a call to the procedure of this name. */
export function callBody(request: Request, procedure: string): Promise<Buffer<ArrayBuffer>> {
  const largest = procedure.startsWith('workflows.') ? LIMITS.workflowBytes : LARGEST_CALL_BYTES;
  return buffer(limitedBody(request, largest, `The request is larger than ${formatSize(largest)}.`));
}

/** An empty body counts as `{}`. */
export async function jsonBody(request: Request, procedure: string): Promise<Record<string, unknown>> {
  const text = new TextDecoder().decode(await callBody(request, procedure));
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw invalid('', `The body is not JSON: ${messageOf(error)}`);
  }
  if (!isMapping(value)) throw invalid('', 'The body must be a JSON object.');
  return value;
}
