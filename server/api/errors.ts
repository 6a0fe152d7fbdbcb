import { TRPCError } from '@trpc/server';
import { ZodError } from 'zod';
import { EngineUnavailable } from '../engine/client';
import { InputError, type Problem } from '../model/errors';
import { problemsOf } from '../model/fields';
import { DiskLow } from '../store/file-store';
import { outageOf } from '../store/outage';

const FAILED = 'The server failed. Its log has the details.';

export const notFound = (message: string): TRPCError => new TRPCError({ code: 'NOT_FOUND', message });
export const forbidden = (message: string): TRPCError => new TRPCError({ code: 'FORBIDDEN', message });
export const conflict = (message: string): TRPCError => new TRPCError({ code: 'CONFLICT', message });
export const tooLarge = (message: string): TRPCError => new TRPCError({ code: 'PAYLOAD_TOO_LARGE', message });

/** The error as its caller may see it. A fault of ours is logged, and its text stays on the server. */
export function publicError(error: unknown): TRPCError {
  const cause = error instanceof TRPCError ? error.cause : error;
  const inputError = cause instanceof ZodError ? new InputError(problemsOf(cause)) : cause;
  if (inputError instanceof InputError) return new TRPCError({ code: 'BAD_REQUEST', cause: inputError });
  if (cause instanceof EngineUnavailable || cause instanceof DiskLow)
    return new TRPCError({ code: 'SERVICE_UNAVAILABLE', cause });
  if (error instanceof TRPCError && error.code !== 'INTERNAL_SERVER_ERROR') return error;
  if (error instanceof TRPCError && error.message === FAILED) return error;
  const outage = outageOf(cause ?? error);
  if (outage) return new TRPCError({ code: 'SERVICE_UNAVAILABLE', message: outage });
  console.error(cause ?? error);
  return new TRPCError({ code: 'INTERNAL_SERVER_ERROR', message: FAILED });
}

export function problemsIn(error: TRPCError): Problem[] | undefined {
  return error.cause instanceof InputError ? error.cause.problems : undefined;
}

/** For a call that reaches a resource, whose words on what went wrong are the answer. */
export async function fromResource<Result>(call: Promise<Result>): Promise<Result> {
  try {
    return await call;
  } catch (cause) {
    throw new TRPCError({ code: 'BAD_GATEWAY', cause });
  }
}

/** Undefined when the engine is away. */
export async function unlessAway<Result>(call: Promise<Result>): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof EngineUnavailable) return undefined;
    throw error;
  }
}
