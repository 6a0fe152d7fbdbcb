// Ads as HTCondor's commands print them with -json.
import { z } from 'zod';
import { unreadable } from '../shell';

// An attribute may be absent, or hold an expression where a value is usual.
export const number: z.ZodType<number | undefined> = z.number().optional().catch(undefined);
export const text: z.ZodType<string | undefined> = z.string().optional().catch(undefined);

export function readAds<Ad>(program: string, ad: z.ZodType<Ad>, reply: string): Ad[] {
  try {
    return z.array(ad).parse(JSON.parse(reply));
  } catch {
    throw unreadable(program, reply);
  }
}
