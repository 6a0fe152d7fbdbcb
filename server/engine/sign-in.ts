// Passes ssh's prompts to a person, one request at a time. No answer is kept.
import { messageOf } from '../model/errors';
import type { SignInStep } from '../model/resource';
import type { Connection } from './connection';

const ANSWER_MILLISECONDS = 120_000;

class SignIn {
  private report: (step: SignInStep) => void = () => {};
  private question: { resolve(answer: string): void; reject(error: Error): void; timer: NodeJS.Timeout } | undefined;
  private finished: Promise<void> = Promise.resolve();

  start(connection: Connection): Promise<SignInStep> {
    const step = this.nextStep();
    this.finished = connection
      .reconnect((site) => site.signIn((prompt) => this.ask(prompt)))
      .then(
        () => this.report({ state: 'done' }),
        (error) => this.report({ state: 'failed', message: messageOf(error) }),
      )
      .then(() => void this.takeQuestion());
    return step;
  }

  async answer(text: string): Promise<SignInStep> {
    const question = this.takeQuestion();
    if (!question) return EXPIRED;
    const step = this.nextStep();
    question.resolve(text);
    return step;
  }

  abandon(): Promise<void> {
    this.takeQuestion()?.reject(new Error('The sign-in was not completed.'));
    return this.finished;
  }

  private takeQuestion(): SignIn['question'] {
    const { question } = this;
    clearTimeout(question?.timer);
    this.question = undefined;
    return question;
  }

  private nextStep(): Promise<SignInStep> {
    return new Promise((resolve) => {
      this.report = resolve;
    });
  }

  private ask(prompt: string): Promise<string> {
    return new Promise((resolve, reject) => {
      this.question = { resolve, reject, timer: setTimeout(() => this.abandon(), ANSWER_MILLISECONDS) };
      this.report({ state: 'prompt', prompt });
    });
  }
}

const EXPIRED: SignInStep = {
  state: 'failed',
  message: 'No prompt is waiting for an answer. Start the sign-in again.',
};
const signIns = new WeakMap<Connection, SignIn>();

/** Starts a sign-in, or with `answer` replies to its last prompt. */
export async function signIn(connection: Connection, answer: string | undefined): Promise<SignInStep> {
  const current = signIns.get(connection);
  if (answer !== undefined) return current?.answer(answer) ?? EXPIRED;
  const next = new SignIn();
  signIns.set(connection, next);
  await current?.abandon();
  return next.start(connection);
}
