// Reserved starts on the live grid, where advance reservations and maintenance bear on them too.
import { bookingAgainst } from './bookings';
import type { Entry, Ledger } from './ledger';
import { endOf } from './queueing/gauges';
import { type Hold, Holds, outlasts, type Stake } from './queueing/holds';
import type { Claim, Contender } from './queueing/types';
import { cpusKey } from './shape';
import { siteOf, type Target } from './target';

export function claimsAt({ shape }: Entry, { login }: Target): Claim[] {
  return [...shape.claimsAt(login), ...shape.machineClaims(login)];
}

export class GridHolds extends Holds<Entry, Target> {
  /** In the target's own cpus. */
  private readonly byTarget = new Map<Target, Stake<Entry, Target>>();
  readonly claimsAt: typeof claimsAt = claimsAt;

  /** `onRelease` is told of a hold whose room other jobs may now be able to use. */
  constructor(
    private readonly ledger: Ledger,
    private readonly onRelease: (hold: Hold<Entry, Target>) => void,
  ) {
    super(ledger);
  }

  isHeld(target: Target): boolean {
    return this.byTarget.has(target);
  }

  leavesCpus(job: Pick<Contender, 'spec' | 'kind'>, target: Target, now: number): boolean {
    const stake = this.byTarget.get(target);
    return !stake || job.spec.cpus <= stake.spare || !outlasts(job, stake.hold, now);
  }

  /** The first start at which enough jobs have ended to leave others' reservations their cpus. */
  protected override firstStart(job: Entry, target: Target, earliest: number, now: number): number | undefined {
    const { ledger } = this;
    if (earliest === Infinity) return bookingAgainst(job, target, ledger, now) ? undefined : earliest;
    if (bookingAgainst(job, target, ledger, now, { isAlone: true })) return undefined;
    const isFree = (start: number): boolean => !bookingAgainst(job, target, ledger, now, { start });
    if (isFree(earliest)) return earliest;
    // At a cluster we do not know when jobs will end.
    if (target.login.hasQueue) return undefined;
    const ends = new Set(Array.from(ledger.at(siteOf(target.login)), (other) => endOf(other, now)));
    return [...ends]
      .filter((end) => end > earliest && end < Infinity)
      .sort((a, b) => a - b)
      .find(isFree);
  }

  /** Slack would let the holder's run slide into a reservation. */
  protected override mayHaveSlack({ login }: Target, now: number): boolean {
    return !this.ledger.rules.policy.reservations.some(
      ({ resource, to }) => resource === login.resource.name && to > now,
    );
  }

  protected override clashes(stake: Stake<Entry, Target>, beside: Entry, now: number): boolean {
    const { job, target, startAt: start } = stake.hold;
    return this.byTarget.get(target) === stake && !!bookingAgainst(job, target, this.ledger, now, { start, beside });
  }

  protected override add(hold: Hold<Entry, Target>): void {
    super.add(hold);
    const stake = hold.stakes.find(({ key }) => key === cpusKey(hold.target.login));
    if (stake) this.byTarget.set(hold.target, stake);
  }

  protected override drop(hold: Hold<Entry, Target>): void {
    super.drop(hold);
    if (this.byTarget.get(hold.target)?.hold === hold) this.byTarget.delete(hold.target);
    this.onRelease(hold);
  }
}
