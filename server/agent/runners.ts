// Shells that wait for a job to start. There are as many as have ever run at once, and a job outlives the agent.
import { createInterface } from 'node:readline';
import { start } from '../sites/shell/program';
import type { ShellCommand } from '../sites/shell/route';

interface Runner {
  isAlive: boolean;
  run(line: string): Promise<string | undefined>;
}

export class Runners {
  private readonly idle: Runner[] = [];

  constructor(private readonly shell: ShellCommand) {}

  /** Runs a line of bash, and resolves with the line that it prints. Undefined if the shell died first. */
  async run(line: string): Promise<string | undefined> {
    let runner = this.idle.pop();
    while (runner && !runner.isAlive) runner = this.idle.pop();
    runner ??= this.open();
    const answer = await runner.run(line);
    if (answer !== undefined) this.idle.push(runner);
    return answer;
  }

  private open(): Runner {
    const child = start({
      ...this.shell,
      argv: [...this.shell.argv, '-c', 'umask 077; exec bash --norc -s 2>/dev/null'],
    });
    const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
    const runner: Runner = {
      isAlive: true,
      async run(line) {
        child.stdin.write(line);
        return (await answers.next()).value;
      },
    };
    // Each of these also shows as the end of the answers.
    const noteDeath = (): void => {
      runner.isAlive = false;
    };
    child.on('error', noteDeath).on('exit', noteDeath).stdin.on('error', noteDeath);
    return runner;
  }
}
