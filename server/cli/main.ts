import { CommanderError } from 'commander';
import { InputError, messageOf } from '../model/errors';
import { print, tell } from './output';
import { program } from './program';

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  if (!isUsage || error.exitCode) {
    process.exitCode = isUsage || error instanceof InputError ? 2 : 1;
    // Commander has printed its own.
    if (!isUsage) tell(messageOf(error));
    const problems = error instanceof InputError ? error.problems : undefined;
    print({ json: process.argv.includes('--json') }, { error: messageOf(error), problems }, () => '');
  }
}
