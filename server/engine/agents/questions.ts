// An agent only dials out, so what we ask of it waits for its next call.
import { randomUUID } from 'node:crypto';
import type { Answer, Asked, Question } from '../../model/agent';

const PATIENCE_MILLISECONDS = 20_000;

export class Questions {
  private readonly open = new Map<string, { question: Question; settle(answer: Answer): void }>();

  constructor(private readonly onAsked: () => void) {}

  async ask(asked: Asked): Promise<Answer> {
    const id = randomUUID();
    const timer = setTimeout(() => this.answer({ id, error: 'The agent does not answer.' }), PATIENCE_MILLISECONDS);
    const answer = await new Promise<Answer>((settle) => {
      this.open.set(id, { question: { ...asked, id }, settle });
      this.onAsked();
    });
    clearTimeout(timer);
    if (answer.error !== undefined) throw new Error(answer.error);
    return answer;
  }

  answer(answer: Answer): void {
    this.open.get(answer.id)?.settle(answer);
    this.open.delete(answer.id);
  }

  /** Those that the agent is not already working on. */
  without(known: string[]): Question[] {
    return Array.from(this.open.values(), ({ question }) => question).filter(({ id }) => !known.includes(id));
  }
}
