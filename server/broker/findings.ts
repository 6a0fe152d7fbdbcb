import type { Need } from '../model/job';

const TRUST_MILLISECONDS = { found: 60_000, missing: 15_000 };
const KEEP_MILLISECONDS = 3_600_000;

const keyOf = (login: number, { kind, name }: Need): string => `${login} ${kind} ${name}`;

/** Which paths, modules, programs and images each login has been seen to have. */
export class Findings {
  private readonly seen = new Map<string, { found: boolean; at: number }>();

  record(login: number, needs: Need[], found: boolean[], at: number): void {
    for (const [key, finding] of this.seen) if (finding.at < at - KEEP_MILLISECONDS) this.seen.delete(key);
    for (const [index, need] of needs.entries()) this.seen.set(keyOf(login, need), { found: !!found[index], at });
  }

  /** Undefined until it has been looked for. */
  has(login: number, need: Need): boolean | undefined {
    return this.seen.get(keyOf(login, need))?.found;
  }

  isDue(login: number, need: Need, now: number, trust = Infinity): boolean {
    const finding = this.seen.get(keyOf(login, need));
    return !finding || now - finding.at > Math.min(trust, TRUST_MILLISECONDS[finding.found ? 'found' : 'missing']);
  }
}
