// What people do meanwhile, stored as the web process stores it.
import type { Command } from '../../server/model/commands';
import type { JobFile } from '../../server/model/job-file';
import { addCommand } from '../../server/store/commands';
import { someJob } from '../../server/store/fixtures';
import type { Clock } from './clock';
import type { Dice } from './dice';
import { OUTPUT } from './site';
import type { Store } from './store';

export interface Wish {
  file: JobFile;
  /** When its owner first asked for each. */
  asked: Partial<Record<Command['kind'], number>>;
}

export class Users {
  /** Every job whose submission was acknowledged. */
  readonly jobs: Map<string, Wish> = new Map();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly dice: Dice,
    private readonly wake: () => void,
  ) {}

  /** Everything is asked within twice this many seconds. */
  begin(seconds: number): void {
    for (let left = 1 + this.dice.below(3); left > 0; left--) {
      this.clock.after(this.dice.upTo(seconds), () => this.submit(seconds / 2));
    }
  }

  private async submit(seconds: number): Promise<void> {
    const { dice, clock, store } = this;
    const size = dice.pick([1, 1, 2, 3]);
    const file: JobFile = {
      outputs: [OUTPUT],
      retries: dice.pick([0, 0, 1]),
      rerun: dice.chance(0.7),
      ...(size > 1 && { array: `1-${size}` }),
      ...(this.jobs.size > 0 && dice.chance(0.15) && { after: dice.pick([...this.jobs.keys()]) }),
    };
    const submission = await someJob(store.db, store.ownerId, file);
    clock.note(`submitted ${submission}: ${JSON.stringify(file)}`);
    for (let index = 1; index <= size; index++) {
      const id = size > 1 ? `${submission}.${index}` : submission;
      this.jobs.set(id, { file, asked: {} });
      const at = dice.upTo(seconds);
      const kind = dice.pick([undefined, undefined, undefined, 'cancel', 'hold', 'migrate']);
      if (kind) clock.after(at, () => this.ask(kind, id));
      if (kind === 'hold') clock.after(at + dice.upTo(seconds), () => this.ask('release', id));
    }
    this.wake();
  }

  private async ask(kind: 'cancel' | 'hold' | 'release' | 'migrate', id: string): Promise<void> {
    await addCommand(this.store.db, { kind, jobs: [id], by: 'admin' });
    this.clock.note(`asked to ${kind} ${id}`);
    (this.jobs.get(id) as Wish).asked[kind] = this.clock.now;
    this.wake();
  }
}
