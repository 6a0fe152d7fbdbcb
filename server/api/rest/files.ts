// The routes whose bodies are not JSON. Each stands for one of the plain routes in http/handler.ts.
import type { Route, Schema } from './routes';

export interface FileRoute extends Route {
  name: string;
  summary: string;
  /** The plain route. Fields of the path that it does not name go into its query. */
  target: string;
  query?: Record<string, Schema>;
  /** The media type of the reply. */
  gives: string;
}

const BYTES = 'application/octet-stream';
const TAR = 'application/x-tar';

const LOG_QUERY: Record<string, Schema> = {
  attempt: { type: 'integer', description: 'By default the latest.' },
  offset: { type: 'integer', description: 'In bytes. A negative one counts from the end.' },
  length: { type: 'integer', description: 'The most bytes to give.' },
};

const log = (name: string, path: string, stream: string): FileRoute => ({
  name,
  summary: `The job's ${stream} so far. X-Log-Complete says whether it can still grow, and X-Log-Size how long it is.`,
  method: 'GET',
  path,
  target: `/api/jobs/{id}/logs/${stream}`,
  query: LOG_QUERY,
  gives: BYTES,
});

export const FILE_ROUTES: FileRoute[] = [
  {
    name: 'files.upload',
    summary: "Stores the body, for use in a submission's `inputs`.",
    method: 'POST',
    path: '/files',
    target: '/api/uploads',
    query: { hash: { type: 'string', description: 'The SHA-256 that the content must have.' } },
    gives: 'application/json',
  },
  {
    name: 'simulations.history',
    summary: 'The jobs that have run here, in the Standard Workload Format. Only operators get those of others.',
    method: 'GET',
    path: '/history.swf',
    target: '/api/history.swf',
    query: {
      from: { type: 'integer', description: 'Only those that ended since then, in epoch milliseconds.' },
      to: { type: 'integer', description: 'Only those that ended before then.' },
    },
    gives: 'text/plain',
  },
  log('jobs.log', '/jobs/{id}/logs', 'stdout'),
  log('jobs.stdout', '/jobs/{id}/logs/stdout', 'stdout'),
  log('jobs.stderr', '/jobs/{id}/logs/stderr', 'stderr'),
  {
    name: 'jobs.outputFile',
    summary: 'One output of one job.',
    method: 'GET',
    path: '/jobs/{id}/outputs/{path}',
    target: '/api/jobs/{id}/output',
    gives: BYTES,
  },
  {
    name: 'jobs.outputPreview',
    summary: 'A FITS output of one job, as a small picture.',
    method: 'GET',
    path: '/jobs/{id}/previews/{path}',
    target: '/api/jobs/{id}/preview',
    gives: 'image/png',
  },
  {
    name: 'jobs.archive',
    summary: 'All outputs, with a folder for each index of an array and each task of a workflow.',
    method: 'GET',
    path: '/jobs/{id}/archive',
    target: '/api/jobs/{id}/archive',
    query: { logs: { type: 'boolean', default: false, description: 'Add the logs.' } },
    gives: TAR,
  },
  {
    name: 'jobs.checkpointArchive',
    summary: 'The files of the last good checkpoint.',
    method: 'GET',
    path: '/jobs/{id}/checkpoint/archive',
    target: '/api/jobs/{id}/checkpoint',
    gives: TAR,
  },
];
