// Work that arrives together shares a transaction, and so one wait for the disk.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Database, Transaction } from './database';

const LARGEST_GROUP = 32;

interface Member {
  /** Returns what tells the caller, once it is committed. */
  work(tx: Transaction): Promise<() => void>;
  reject(error: unknown): void;
}

/** A database has an entry while its groups are being committed. */
const lines = new WeakMap<Database, Member[]>();

/** Resolves once the work is durable. If any in a group fails, each is done again by itself. */
export function commitInGroup<Result>(db: Database, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const member: Member = { work: (tx) => work(tx).then((result) => () => resolve(result)), reject };
    const line = lines.get(db);
    if (line) line.push(member);
    else void serve(db, [member]);
  });
}

async function serve(db: Database, line: Member[]): Promise<void> {
  lines.set(db, line);
  while (line.length) {
    await nextTurn();
    await commit(db, line.splice(0, LARGEST_GROUP));
  }
  lines.delete(db);
}

async function commit(db: Database, group: Member[]): Promise<void> {
  const answers: (() => void)[] = [];
  let isWorking = false;
  try {
    await db.$transaction(async (tx) => {
      isWorking = true;
      for (const member of group) answers.push(await member.work(tx));
      isWorking = false;
    });
    for (const answer of answers) answer();
  } catch (error) {
    // A commit whose reply was lost may have happened, so it is not repeated.
    if (!isWorking || group.length === 1) for (const member of group) member.reject(error);
    else for (const member of group) await commit(db, [member]);
  }
}
