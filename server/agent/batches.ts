// The claims that the agent has, and their files: recorded and staged before a job starts, removed once it is reported.
import { jobAd } from '../broker/checks';
import type { Claim } from '../model/agent';
import { messageOf } from '../model/errors';
import { launchDirectory, taskDirectory, tasksOf } from '../model/launch';
import { groupBy } from '../model/lists';
import type { Home } from './home';
import type { Batch, Job } from './job';
import type { Link } from './link';
import type { Workplace } from './workplace';

const REMOVAL_MILLISECONDS = 250;

/** Whether its directory holds files that the server lacks. */
const hasRemains = ({ batch, startedAt, stored }: Job): boolean =>
  batch.claim.caps !== undefined && startedAt !== undefined && (!stored || stored.keepAllBut !== undefined);

function removable(batch: Batch, jobs: Job[]): string[] {
  if (!batch.jobs.size && !batch.kept.size) return [launchDirectory(batch.launch)];
  const tasks = batch.jobs.size ? jobs.map(({ task }) => task) : tasksOf(batch.launch);
  return tasks.filter(({ slot }) => !batch.kept.has(slot)).map(taskDirectory);
}

export class Batches {
  private readonly byToken = new Map<string, Batch>();
  private spent: Job[] = [];

  constructor(
    private readonly home: Home,
    private readonly workplace: Workplace,
    private readonly link: Link,
    private readonly say: (text: string) => void,
  ) {}

  get isEmpty(): boolean {
    return !this.byToken.size;
  }

  /** Undefined for a claim that is already here. */
  add(claim: Claim): Batch | undefined {
    if (this.byToken.has(claim.launch.token)) return undefined;
    const launch = this.workplace.localise(claim);
    const ad = jobAd(claim.launch.spec, claim.user);
    const batch: Batch = { claim, launch, ad, jobs: new Set(), kept: new Set(), staged: Promise.resolve() };
    const slots = new Set(claim.slots);
    for (const task of tasksOf(launch)) if (slots.has(task.slot)) batch.jobs.add({ task, batch, phase: 'staging' });
    this.byToken.set(launch.token, batch);
    return batch;
  }

  async stage(batch: Batch): Promise<void> {
    const wanted = (): Job | undefined => [...batch.jobs].find(({ phase }) => phase === 'staging');
    if (!wanted()) return;
    const fetch = (hashes: string[]) => this.link.inputs(wanted()?.task.id ?? '', hashes);
    const steps = [this.workplace.stage(batch.launch, fetch), this.home.saveClaim(batch.claim)];
    batch.staged = Promise.allSettled(steps);
    await Promise.all(steps);
  }

  /** Removes a job's files soon, together with those of others. */
  discard(job: Job): void {
    void job.batch.staged.then(() => {
      if (this.spent.push(job) === 1) setTimeout(() => this.remove(), REMOVAL_MILLISECONDS);
    });
  }

  private async remove(): Promise<void> {
    const keeping = this.spent.filter(hasRemains);
    for (const { batch, task } of keeping) batch.kept.add(task.slot);
    const groups = [...groupBy(this.spent.splice(0), ({ batch }) => batch)];
    for (const [batch, jobs] of groups) for (const job of jobs) batch.jobs.delete(job);
    const done = groups.map(([batch]) => batch).filter(({ jobs }) => !jobs.size);
    const paths = groups.flatMap(([batch, jobs]) => removable(batch, jobs));
    try {
      await this.workplace.remove(paths);
      await this.workplace.discard(keeping.flatMap(({ task, stored }) => (stored ? { ...task, ...stored } : [])));
      await Promise.all(done.map(({ claim }) => this.home.removeClaim(claim)));
    } catch (error) {
      // The claim's record stays, so the next start tries again.
      this.say(messageOf(error));
    }
    for (const { launch } of done) this.byToken.delete(launch.token);
  }
}
