import type { Command } from '../model/commands';
import type { Transaction } from './database';
import { write } from './rows';

export async function addCommand(db: Transaction, ...commands: Command[]): Promise<void> {
  await write(
    db,
    'Command',
    commands.map((command) => ({ body: JSON.stringify(command) })),
  );
}
