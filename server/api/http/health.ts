import type { Services } from '../services';

/** Finding the engine reads the database, so one answer shows that both work. */
export async function health({ engine }: Services): Promise<Response> {
  const ready = await engine.changes({ after: -1 }).then(
    () => true,
    () => false,
  );
  return new Response(ready ? 'ok\n' : 'The engine does not answer.\n', {
    status: ready ? 200 : 503,
    headers: { 'cache-control': 'no-store' },
  });
}
