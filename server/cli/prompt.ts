import { createInterface } from 'node:readline';
import password from '@inquirer/password';

/** Asks at the terminal, or takes the answers from the lines of standard input. */
export class Prompter implements Disposable {
  private piped?: AsyncIterator<string>;

  async secret(message: string): Promise<string> {
    if (process.stdin.isTTY) return password({ message, theme: { prefix: '' } }, { output: process.stderr });
    return this.line(message);
  }

  async confirm(question: string): Promise<boolean> {
    return /^y(es)?$/i.test((await this.line(`${question} (yes/no)`)).trim());
  }

  [Symbol.dispose](): void {
    if (this.piped) process.stdin.destroy();
  }

  private async line(message: string): Promise<string> {
    process.stderr.write(`${message}${process.stdin.isTTY ? ' ' : '\n'}`);
    this.piped ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
    const { done, value } = await this.piped.next();
    if (done) throw new Error('Standard input ended before the answer.');
    return value;
  }
}
