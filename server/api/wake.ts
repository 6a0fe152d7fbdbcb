import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineService } from '../engine/service';
import { unlessAway } from './errors';

const SURVEY_MILLISECONDS = 20_000;

/** False when the engine is away. The stored commands then wait for it. */
export async function wake(engine: EngineService): Promise<boolean> {
  return (await unlessAway(engine.wake().then(() => true))) ?? false;
}

/** Gives a new or changed login a while to connect, so that the reply can say how that went. */
export async function wakeAndSurvey(engine: EngineService, login: number): Promise<void> {
  if (!(await wake(engine))) return;
  await Promise.race([unlessAway(engine.survey({ login })), sleep(SURVEY_MILLISECONDS, undefined, { ref: false })]);
}
