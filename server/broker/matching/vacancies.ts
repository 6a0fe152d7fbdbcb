import type { Ad } from '../../classad';
import { type Offer, Pool } from './pool';

/** The machines that have room. A job that has found none need look only at those that have opened since. */
export class Vacancies<Id> {
  readonly pool: Pool<Id> = new Pool();
  private opened: Id[] = [];
  private forgotten = 0;

  /** Counts the openings. */
  get clock(): number {
    return this.forgotten + this.opened.length;
  }

  /** Also for a machine that is open already, and has changed. */
  open(id: Id, ad: Ad, keeper?: string): void {
    this.pool.set(id, ad, keeper);
    if (this.opened.length > 2 * this.pool.size + 100) {
      this.forgotten = this.clock;
      this.opened = [];
    }
    this.opened.push(id);
  }

  close(id: Id): void {
    this.pool.delete(id);
  }

  /** Whether any that has opened is of use. `since` is the clock at the last search that left the job waiting. */
  hasNews(since = -1, isOfUse: (id: Id) => boolean = () => true): boolean {
    for (const id of this.news(since) ?? this.pool.keys()) if (this.pool.has(id) && isOfUse(id)) return true;
    return false;
  }

  search(job: Ad, now: number, limit: number, since = -1, user?: string): Offer<Id>[] {
    return this.hasNews(since) ? this.pool.matches(job, now, { limit, among: this.news(since), user }) : [];
  }

  /** Undefined for all. */
  private news(since: number): Id[] | undefined {
    return since < this.forgotten ? undefined : this.opened.slice(since - this.forgotten);
  }
}
