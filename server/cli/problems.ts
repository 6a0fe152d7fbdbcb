import { type Problem, relocated } from '../model/errors';

/** Adds to the problems that `work` throws the place in the user's file. */
export async function located<Result>(
  locate: (problem: Problem) => Problem,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw relocated(error, locate);
  }
}
