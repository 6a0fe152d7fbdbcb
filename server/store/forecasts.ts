import type { Lessons } from '../broker/forecast/forecaster';
import type { Database } from './database';

/** What has been learned of the waits at each resource. */
export async function loadLessons(db: Database): Promise<{ resource: string; lessons: Lessons }[]> {
  const rows = await db.forecast.findMany();
  return rows.map(({ resource, lessons }) => ({ resource, lessons: lessons as Lessons }));
}
