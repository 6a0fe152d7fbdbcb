import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Database } from '../store/database';
import { type EngineAddress, engineAddress } from '../store/lease';
import type { EngineService } from './service';

/** The engine is starting or restarting. Stored commands wait for it. */
export class EngineUnavailable extends Error {
  override readonly name = 'EngineUnavailable';

  constructor(cause?: unknown) {
    super('The engine is starting. Try again in a moment.', { cause });
  }
}

export interface EngineReply {
  result?: unknown;
  error?: string;
}

type Answer<Method extends keyof EngineService> =
  ReturnType<EngineService[Method]> extends Promise<infer Result> ? Result : never;

const TIME_OUT_MILLISECONDS = 300_000;

async function post({ url, secret }: EngineAddress, method: string, input: unknown): Promise<EngineReply> {
  const options = {
    method: 'POST',
    headers: { authorization: secret },
    signal: AbortSignal.timeout(TIME_OUT_MILLISECONDS),
  };
  const call = request(`${url}/${method}`, options).end(JSON.stringify(input ?? {}));
  const [response] = (await once(call, 'response')) as [IncomingMessage];
  return (await json(response)) as EngineReply;
}

export function engineClient(db: Database): EngineService {
  let known: EngineAddress | undefined;

  async function send(method: string, input: unknown): Promise<EngineReply> {
    const cached = known;
    known ??= await engineAddress(db);
    if (!known) throw new EngineUnavailable();
    try {
      return await post(known, method, input);
    } catch (error) {
      known = await engineAddress(db);
      if (cached && known?.secret !== cached.secret) return send(method, input);
      throw new EngineUnavailable(error);
    }
  }

  const call =
    <Method extends keyof EngineService>(method: Method) =>
    async (input?: unknown): Promise<Answer<Method>> => {
      const { result, error } = await send(method, input);
      if (error !== undefined) throw new Error(error);
      return result as Answer<Method>;
    };

  return {
    wake: call('wake'),
    changes: call('changes'),
    explain: call('explain'),
    standings: call('standings'),
    preview: call('preview'),
    comparePlans: call('comparePlans'),
    tryExpressions: call('tryExpressions'),
    pilots: call('pilots'),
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
