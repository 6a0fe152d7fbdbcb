/** One thing wrong with an input. `path` is the field ("env.BAND", "outputs.0"), or empty for the whole input. */
export interface Problem {
  path: string;
  message: string;
  file?: string;
  line?: number;
}

/** Of one input. More would bury the first. */
export const MOST_PROBLEMS = 20;

export function describeProblem({ file, line, path, message }: Problem): string {
  const place = file && line ? `${file}:${line}` : (file ?? (line ? `line ${line}` : ''));
  return [place, path, message].filter(Boolean).join(': ');
}

/** Input that its author must correct: exit status 2 on the command line, 400 over HTTP. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(readonly problems: Problem[]) {
    super(problems.map(describeProblem).join('\n'));
  }
}

export function invalid(path: string, message: string, place?: Pick<Problem, 'file' | 'line'>): InputError {
  return new InputError([{ ...place, path, message }]);
}

/** An InputError with each of its problems placed anew, or any other error as it is. */
export function relocated(error: unknown, locate: (problem: Problem) => Problem): unknown {
  return error instanceof InputError ? new InputError(error.problems.map(locate)) : error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
