// The pilots that have been, or are about to be, submitted. Each has a join token until its agent has joined.
import type { JoinTerms } from '../model/agent';
import { addJoinToken } from './agents';
import { json } from './columns';
import type { Database } from './database';
import type { LaunchRecord } from './records';

export interface PilotRecord {
  /** Its token is the pilot's, and its login the cluster's. */
  launch: LaunchRecord;
  ownerId: string;
  /** Names the jobs that it was sized for. */
  demand: string;
  /** The first of them. */
  firstJob: string;
  joinTokenHash: string;
  nativeId?: string;
  createdAt: number;
}

export async function loadPilots(db: Database): Promise<PilotRecord[]> {
  return (await db.pilot.findMany()).map(({ record }) => record as unknown as PilotRecord);
}

/** The record comes first, so that no agent can join which is not known as a pilot. */
export async function addPilot(db: Database, pilot: PilotRecord, terms: JoinTerms, expiresAt: number): Promise<void> {
  await db.pilot.create({ data: { token: pilot.launch.token, record: json(pilot) } });
  await addJoinToken(db, pilot.joinTokenHash, terms, expiresAt);
}

export async function updatePilot(db: Database, pilot: PilotRecord): Promise<void> {
  await db.pilot.updateMany({ where: { token: pilot.launch.token }, data: { record: json(pilot) } });
}

/** True if its agent had not joined. It then never will. */
export async function barPilot(db: Database, { joinTokenHash }: PilotRecord): Promise<boolean> {
  return (await db.joinToken.deleteMany({ where: { hash: joinTokenHash } })).count > 0;
}

export async function removePilot(db: Database, pilot: PilotRecord): Promise<void> {
  await barPilot(db, pilot);
  await db.pilot.deleteMany({ where: { token: pilot.launch.token } });
}
