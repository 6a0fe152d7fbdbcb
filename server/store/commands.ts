import type { Command } from '../model/commands';
import { json } from './columns';
import type { Transaction } from './database';

export async function addCommand(db: Transaction, command: Command): Promise<void> {
  await db.command.createMany({ data: { body: json(command) } });
}
