import type { Command } from '../model/commands';
import type { Transaction } from './database';
import { write } from './rows';

export async function addCommand(db: Transaction, command: Command): Promise<void> {
  await write(db, 'Command', [{ body: JSON.stringify(command) }]);
}
