// Pieces of the procedures' inputs.
import { z } from 'zod';
import * as field from '../model/fields';
import { HASH, ID_PATTERN } from '../model/ids';
import { LIMITS } from '../model/limits';

export const jobId: field.Field<string> = field.matching(ID_PATTERN, 'a job id such as 41 or 41.7');

/** Of a login, a token, an invitation, an attempt or an event. */
export const number = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const userId = z.string().regex(/^[\w-]{1,64}$/, 'is not a user id');

export const hash = z.string().regex(HASH, 'is not a SHA-256 hash');

export const name = field
  .text(LIMITS.nameLength)
  .transform((text) => text.trim())
  .refine((text) => text, 'is empty')
  .refine((text) => !/\p{Cc}/u.test(text), 'must be a single line');

export const email = z.string().trim().toLowerCase().max(254).pipe(z.email('is not an email address'));

/** Checked by the procedure with `validate`, so that the paths of problems are those in the user's file. */
export const document = <Written>(): z.ZodType<Written, Written> => z.custom<Written>();

export const sharing = z.enum(['private', 'admins', 'everyone']);
