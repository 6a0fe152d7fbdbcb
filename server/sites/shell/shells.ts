import { EventEmitter, once } from 'node:events';
import pLimit from 'p-limit';
import { messageOf } from '../../model/errors';
import type { Conversation, Reply } from '../../translators/translator';
import { MODULE_INIT } from '../../translators/wrapper';
import { outputOf } from './program';
import type { Route } from './route';
import { type Call, Shell } from './shell';

/** Each kind of call has shells of its own, so that none starves another. sshd allows ten in all. */
const LANES = {
  control: { shells: 2, timeoutSeconds: undefined },
  submit: { shells: 2, timeoutSeconds: undefined },
  look: { shells: 2, timeoutSeconds: 60 },
  transfer: { shells: 3, timeoutSeconds: 300 },
};
export type Lane = keyof typeof LANES;

const SETUP_TIMEOUT_SECONDS = 60;
/** Shells are replaced, so that they follow changes to the account and to what `setup` loads. */
const LIFETIME_MILLISECONDS = 10 * 60 * 1000;

/** What ssh says at a site whose MaxSessions is reached. */
const NO_CHANNEL = /Session open refused by peer/;
/** Until the site is asked for a channel again: while ours are at work, and while one may just be closing. */
const FULL_MILLISECONDS = { busy: 10_000, closing: 200 };

/** A login's open shells. Each has run the resource's `setup` once. */
export class Shells {
  private readonly queues = {
    control: pLimit(LANES.control.shells),
    submit: pLimit(LANES.submit.shells),
    look: pLimit(LANES.look.shells),
    transfer: pLimit(LANES.transfer.shells),
  };
  private readonly idle = new Set<Shell>();
  /** Those that may take another call. */
  private readonly fresh = new Set<Shell>();
  private readonly events = new EventEmitter<{ freed: [] }>();
  private busy = 0;
  private fullUntil = 0;

  constructor(
    private readonly route: Route,
    private readonly setup = '',
    /** For the lanes that run the scheduler's commands. */
    private readonly commandSeconds = 120,
  ) {}

  run(lane: Lane, call: Call): Promise<Reply> {
    return this.queues[lane](async () => {
      const { timeoutSeconds = this.commandSeconds } = LANES[lane];
      const shell = await this.take(timeoutSeconds);
      this.busy++;
      return shell.run(call, timeoutSeconds).finally(() => this.giveBack(shell));
    });
  }

  async converse<Result>(lane: Lane, conversation: Conversation<Result>): Promise<Result> {
    let step = conversation.next();
    while (!step.done) step = conversation.next(await this.run(lane, { script: step.value }));
    return step.value;
  }

  /** Calls that are under way may finish. */
  close(): void {
    for (const shell of this.fresh) this.retire(shell);
  }

  /** Where the site allows fewer channels than the lanes would use, calls take turns. */
  private async take(timeoutSeconds: number): Promise<Shell> {
    const deadline = Date.now() + timeoutSeconds * 1000;
    while (Date.now() < deadline) {
      const idle = this.takeIdle();
      if (idle) return idle;
      const pause = this.fullUntil - Date.now();
      if (pause > 0) {
        await Promise.allSettled([once(this.events, 'freed', { signal: AbortSignal.timeout(pause) })]);
        continue;
      }
      try {
        return await this.open();
      } catch (error) {
        if (!NO_CHANNEL.test(messageOf(error))) throw error;
        this.fullUntil = Date.now() + FULL_MILLISECONDS[this.busy ? 'busy' : 'closing'];
      }
    }
    throw new Error(`the site's sshd had no free channel for ${timeoutSeconds} s: its MaxSessions is low`);
  }

  private giveBack(shell: Shell): void {
    this.busy--;
    if (shell.isOpen && this.fresh.has(shell)) this.idle.add(shell);
    else {
      shell.close();
      this.fullUntil = 0;
    }
    this.events.emit('freed');
  }

  private takeIdle(): Shell | undefined {
    for (const shell of this.idle) {
      this.idle.delete(shell);
      if (shell.isOpen) return shell;
      shell.close();
    }
    return undefined;
  }

  private async open(): Promise<Shell> {
    const shell = new Shell(await this.route.command());
    try {
      await shell.run({ script: PREPARE, lasting: true }, SETUP_TIMEOUT_SECONDS);
      await this.runSetup(shell);
    } catch (error) {
      shell.close();
      throw error;
    }
    this.fresh.add(shell);
    setTimeout(() => this.retire(shell), LIFETIME_MILLISECONDS).unref();
    return shell;
  }

  private async runSetup(shell: Shell): Promise<void> {
    const failure = "the resource's setup failed";
    const script = `${this.setup}\n\ngridbroker_setup=$?; set +euvx; export LC_ALL=C; (exit $gridbroker_setup)`;
    const reply = await shell.run({ script, lasting: true }, SETUP_TIMEOUT_SECONDS).catch((error: unknown) => {
      throw new Error(`${failure}: ${messageOf(error)}`);
    });
    outputOf(reply, failure);
  }

  private retire(shell: Shell): void {
    this.fresh.delete(shell);
    if (this.idle.delete(shell)) shell.close();
  }
}

/** Gives a bare sh the two words that people expect in `setup`. Finding `module` is slow, so it waits for its first use. */
const PREPARE = `cd 2>/dev/null
command -v source >/dev/null || alias source=.
command -v module >/dev/null || module() {
  unset -f module
  ${MODULE_INIT}
  module "$@"
}`;
