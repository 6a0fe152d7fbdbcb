import { messageOf } from '../model/errors';
import { isFinal } from '../model/states';
import { api, Unreachable } from './client';
import { tell } from './output';

/** Any other answer ends the workflow, so a job counts as running while the server is away. */
export async function snakemakeStatus(id: string): Promise<'running' | 'success' | 'failed'> {
  try {
    const { state } = await api.jobs.status.query({ id });
    return state === 'succeeded' ? 'success' : isFinal(state) ? 'failed' : 'running';
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    tell(messageOf(error));
    return 'running';
  }
}
