import type { Database } from '../store/database';
import { Line } from './line';
import type { EngineService } from './service';

export { EngineUnavailable } from './line';

export interface EngineReply {
  result?: unknown;
  error?: string;
}

type Answer<Method extends keyof EngineService> =
  ReturnType<EngineService[Method]> extends Promise<infer Result> ? Result : never;

/** All who call while one run is under way share the next, which begins after their calls. */
function shared(work: () => Promise<void>): () => Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= last.then(() => {
      next = undefined;
      return work();
    });
    last = Promise.allSettled([next]);
    return next;
  };
}

export function engineClient(db: Database): EngineService {
  const line = new Line(db);
  const call =
    <Method extends keyof EngineService>(method: Method) =>
    async (input?: unknown): Promise<Answer<Method>> => {
      const { result, error } = (await line.send(method, input)) as EngineReply;
      if (error !== undefined) throw new Error(error);
      return result as Answer<Method>;
    };

  return {
    wake: shared(call('wake')),
    changes: call('changes'),
    metrics: call('metrics'),
    explain: call('explain'),
    standings: call('standings'),
    preview: call('preview'),
    objections: call('objections'),
    comparePlans: call('comparePlans'),
    tryExpressions: call('tryExpressions'),
    pilots: call('pilots'),
    telescopes: call('telescopes'),
    nights: call('nights'),
    clearAlarm: call('clearAlarm'),
    readLog: call('readLog'),
    survey: call('survey'),
    syncAgent: call('syncAgent'),
    agentInputs: call('agentInputs'),
    agentIsWorking: call('agentIsWorking'),
    testLogin: call('testLogin'),
    signIn: call('signIn'),
    publicKey: call('publicKey'),
    scanHostKeys: call('scanHostKeys'),
  };
}
