import pLimit from 'p-limit';
import { messageOf } from '../../model/errors';
import type { Conversation, Reply } from '../../translators/translator';
import { MODULE_INIT } from '../../translators/wrapper';
import { outputOf } from './program';
import type { Route } from './route';
import { type Call, Shell } from './shell';

/** Each kind of call has shells of its own, so that none starves another. sshd allows ten in all. */
const LANES = {
  control: { shells: 2, timeoutSeconds: 120 },
  submit: { shells: 2, timeoutSeconds: 120 },
  look: { shells: 2, timeoutSeconds: 60 },
  transfer: { shells: 3, timeoutSeconds: 300 },
};
export type Lane = keyof typeof LANES;

const SETUP_TIMEOUT_SECONDS = 60;
/** Shells are replaced, so that they follow changes to the account and to what `setup` loads. */
const LIFETIME_MILLISECONDS = 10 * 60 * 1000;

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

  constructor(
    private readonly route: Route,
    private readonly setup = '',
  ) {}

  run(lane: Lane, call: Call): Promise<Reply> {
    return this.queues[lane](async () => {
      const shell = this.takeIdle() ?? (await this.open());
      const reply = await shell.run(call, LANES[lane].timeoutSeconds);
      if (this.fresh.has(shell)) this.idle.add(shell);
      else shell.close();
      return reply;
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
