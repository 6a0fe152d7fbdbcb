// The thread that does the astronomy and the planning.
import { parentPort } from 'node:worker_threads';
import { outlookOf, planNights } from '../../broker/nights';

export const CALLS = { planNights, outlookOf };

parentPort?.on('message', ({ name, input }: { name: keyof typeof CALLS; input: unknown[] }) => {
  parentPort?.postMessage(Reflect.apply(CALLS[name], undefined, input));
});
