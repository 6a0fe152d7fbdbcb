// Looks in on the jobs that run: what they use, and the checkpoints that they have taken since.
import { messageOf } from '../model/errors';
import { type Job, tasksOf } from './job';
import type { Parts, Work } from './work';

/** Rounds grow rarer with the age of the youngest job, and short jobs meet none. */
const PAUSE_MILLISECONDS = { least: 1000, most: 10_000 };

export class Rounds {
  private nextAt = 0;

  constructor(
    private readonly work: Work,
    private readonly parts: Parts,
  ) {}

  async makeWhenDue(): Promise<void> {
    const now = Date.now();
    const ageOf = ({ startedAt = now }: Job): number => now - startedAt;
    const jobs = [...this.work.running].filter((job) => ageOf(job) > PAUSE_MILLISECONDS.least && !job.isStopping);
    if (now < this.nextAt || !jobs.length) return;
    this.nextAt = Infinity;
    await this.make(jobs).catch((error) => this.parts.say(`Cannot look in on the jobs: ${messageOf(error)}`));
    const { least, most } = PAUSE_MILLISECONDS;
    this.nextAt = Date.now() + Math.max(least, Math.min(most, ...jobs.map((job) => ageOf(job) / 10)));
  }

  private async make(jobs: Job[]): Promise<void> {
    const { workplace, link } = this.parts;
    await workplace.instruct(tasksOf(jobs), 'report');
    const marks = await workplace.marks(tasksOf(jobs));
    for (const job of jobs) job.vitals = marks.get(job.task.id)?.vitals ?? job.vitals;
    for (const job of jobs) {
      const number = job.vitals?.saved ?? 0;
      if (number <= (job.checkpoint?.number ?? 0) || job.phase !== 'running') continue;
      const archive = await workplace.sendCheckpoint(job.task, link);
      job.checkpoint = archive && { ...archive, number };
      this.work.emit('news');
    }
  }
}
