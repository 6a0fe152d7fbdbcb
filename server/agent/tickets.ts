// A claim counts only with the ticket of the agent's present ad, and only once.

import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Claim } from '../model/agent';
import { CHECKPOINT_SIGNALS } from '../model/checkpoint';
import { HASH } from '../model/ids';

export class Tickets {
  private present: { ticket: string; issuedAt: number } | undefined;

  constructor(private readonly lifeSeconds: number) {}

  /** Voids the one before. */
  issue(now: number): string {
    this.present = { ticket: randomBytes(16).toString('hex'), issuedAt: now };
    return this.present.ticket;
  }

  /** Says what is wrong with the ticket, if anything is. */
  spend(ticket: string | undefined, now: number): string | undefined {
    const { present } = this;
    if (!present || present.ticket !== ticket) return "Its ticket is not the one in the machine's ad.";
    this.present = undefined;
    return now - present.issuedAt > this.lifeSeconds ? 'Its ticket has expired.' : undefined;
  }
}

const amount = z.number().nonnegative().optional();

/** What of a claim reaches paths and shell text outside a sandbox. */
const outerParts = z.object({
  launch: z.object({
    token: z.string().regex(/^[a-z0-9]{1,32}$/),
    inputs: z.array(z.object({ hash: z.string().regex(HASH), size: z.number() })),
    spec: z.object({
      cpus: z.int().min(1),
      nodes: amount,
      timeSeconds: amount,
      memoryBytes: amount,
      memoryPerCpuBytes: amount,
      checkpoint: z
        .object({
          signal: z.enum(Object.keys(CHECKPOINT_SIGNALS)).optional(),
          graceSeconds: z.int().min(1),
          intervalSeconds: z.int().min(1).optional(),
          exitCodes: z.array(z.int()).optional(),
        })
        .optional(),
    }),
  }),
  slots: z.array(z.int()).min(1),
});

export const isWellFormed = (claim: Claim): boolean => outerParts.safeParse(claim).success;
