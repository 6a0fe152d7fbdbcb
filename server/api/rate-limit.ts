import { TRPCError } from '@trpc/server';

const MINUTE = 60_000;

/** How often each may happen in a minute. */
export const RATES = {
  /** For one email address, from one network address or from the browsers that have signed in with it before. */
  passwordTries: 10,
  /** For one email address, from all other browsers together. */
  strangersTries: 50,
  /** For one machine and route, so that a flood of results does not cost an agent its lease. */
  agentCalls: 30_000,
  /** For one user: calls that open a connection to a resource or run a job there. */
  siteCalls: 30,
  /** For one user. */
  mutations: 30_000,
} as const;

export class RateLimiter {
  private readonly counts = new Map<string, number>();
  private windowEnd = 0;

  /** Throws once the key has used up its minute. */
  take(rate: keyof typeof RATES, key = ''): void {
    const now = Date.now();
    if (now >= this.windowEnd) {
      this.counts.clear();
      this.windowEnd = now + MINUTE;
    }
    const count = (this.counts.get(`${rate} ${key}`) ?? 0) + 1;
    if (count > RATES[rate]) {
      const seconds = Math.ceil((this.windowEnd - now) / 1000);
      throw new TRPCError({ code: 'TOO_MANY_REQUESTS', message: `Too many tries. Try again in ${seconds} s.` });
    }
    this.counts.set(`${rate} ${key}`, count);
  }
}
