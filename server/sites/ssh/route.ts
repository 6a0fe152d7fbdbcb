import type { Route, ShellCommand } from '../shell/route';
import { LoginError, type SiteOptions } from '../site';
import { type Ask, openAskpass } from './askpass';
import { Master } from './master';
import type { SshHost } from './options';

const CONNECT_SECONDS = 45;
const SIGN_IN_SECONDS = 300;
const LONGEST_PAUSE_SECONDS = 30;

/** Decides when a login may try to connect: one attempt at a time, and none while it waits for a person. */
export class SshRoute implements Route {
  private readonly master: Master;
  private attempt?: { done: Promise<void>; controller: AbortController };
  /** Calls fail with the error until then. */
  private pause?: { error: unknown; until: number };
  private silences = 0;

  constructor(
    private readonly ssh: SshHost,
    options: SiteOptions,
  ) {
    this.master = new Master(ssh, options);
  }

  async command(): Promise<ShellCommand> {
    if (this.pause && Date.now() < this.pause.until) throw this.pause.error;
    await (this.attempt?.done ?? this.connect(CONNECT_SECONDS));
    return this.master.shell();
  }

  reset(): void {
    if (!this.attempt) this.pause = undefined;
  }

  async signIn(ask: Ask): Promise<void> {
    await this.giveUp('another sign-in has begun');
    await this.connect(SIGN_IN_SECONDS, ask);
  }

  async close(): Promise<void> {
    const error = new Error('the login was closed');
    await this.giveUp(error.message);
    // Calls that still wait for a shell must not connect again.
    this.pause = { error, until: Infinity };
    await this.master.stop();
  }

  private async giveUp(reason: string): Promise<void> {
    while (this.attempt) {
      this.attempt.controller.abort(new Error(reason));
      await this.attempt.done.catch(() => {});
    }
  }

  private connect(seconds: number, ask?: Ask): Promise<void> {
    const controller = new AbortController();
    const late = new Error(`cannot connect to ${this.ssh.host}: no answer within ${seconds} s`);
    const timer = setTimeout(() => controller.abort(late), seconds * 1000);
    const attempt = async (): Promise<void> => {
      try {
        if (!(await this.master.isUp())) {
          await this.master.prepare();
          await this.start(controller, ask);
        }
        this.pause = undefined;
        this.silences = 0;
      } catch (error) {
        this.noteFailure(error);
        throw error;
      } finally {
        clearTimeout(timer);
        this.attempt = undefined;
      }
    };
    this.attempt = { done: attempt(), controller };
    return this.attempt.done;
  }

  private noteFailure(error: unknown): void {
    if (error instanceof LoginError) this.pause = { error, until: Infinity };
    // A sign-in that came to nothing leaves the login waiting as before.
    if (this.pause?.until === Infinity) return;
    this.pause = { error, until: Date.now() + Math.min(2 ** this.silences++, LONGEST_PAUSE_SECONDS) * 1000 };
  }

  private async start(controller: AbortController, ask?: Ask): Promise<void> {
    let shown = 0;
    let asked = false;
    // Instructions, such as a menu of second factors, are not part of the prompt.
    const relay = async (prompt: string): Promise<string> => {
      // The ssh for a jump host asks even in batch mode.
      if (!ask) throw new LoginError('needsLogin', `sign in to answer ssh's question: ${prompt.trim()}`);
      asked = true;
      this.pause = { error: new LoginError('needsLogin', `${this.ssh.host} waits for a sign-in`), until: Infinity };
      const said = await this.master.log();
      const instructions = said.slice(shown).replaceAll('\r', '').slice(-2000);
      shown = said.length;
      return ask(instructions + prompt);
    };
    const askpass = await openAskpass(this.master.directory, relay, (reason) => controller.abort(reason));
    try {
      await this.master.start(controller.signal, askpass.env, ask !== undefined);
    } catch (error) {
      const wrongAnswer = asked && error instanceof LoginError && error.state !== 'hostKey';
      throw wrongAnswer ? new LoginError('needsLogin', `${this.ssh.host} did not accept the answer`) : error;
    } finally {
      await askpass.close();
    }
  }
}
