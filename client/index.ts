// The package's export: every procedure as a typed function, and files. It needs only fetch.
import type { JobRow, Procedures } from './generated/procedures.js';

export type * from './generated/procedures.js';

export interface ClientOptions {
  /** Such as https://grid.example.org. */
  url: string;
  /** From `gridbroker token create`. */
  token: string;
}

export interface Problem {
  path: string;
  message: string;
}

/** The server's refusal. */
export class ApiError extends Error {
  override readonly name: string = 'ApiError';

  constructor(
    message: string,
    readonly status: number,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

type Parameters<Procedure> = Procedure extends { input: infer Input }
  ? object extends Input
    ? [input?: Input]
    : [input: Input]
  : [];
type Call<Procedure> = (
  ...input: Parameters<Procedure>
) => Promise<Procedure extends { output: infer Output } ? Output : undefined>;

type Head<Name> = Name extends `${infer First}.${string}` ? First : Name;
type Below<Prefix extends string, Name = keyof Procedures> = Name extends `${Prefix}${infer Rest}` ? Head<Rest> : never;
type Calls<Prefix extends string> = {
  [Key in Below<Prefix> & string]: `${Prefix}${Key}` extends keyof Procedures
    ? Call<Procedures[`${Prefix}${Key}`]>
    : Calls<`${Prefix}${Key}.`>;
};

interface Helpers {
  /** Stores the content, and gives an entry for a submission's `inputs`. */
  upload(path: string, content: string | Blob | Uint8Array): Promise<{ path: string; hash: string; size: number }>;
  /** Resolves when the job has ended, however it did. */
  ended(id: string): Promise<JobRow>;
  log(id: string, stream?: 'stdout' | 'stderr'): Promise<Response>;
  output(id: string, path: string): Promise<Response>;
}

export type Client = Calls<''> & Helpers;

interface Failure {
  message?: string;
  problems?: Problem[];
  error?: { message: string; data?: { problems?: Problem[] } };
}

export function createClient({ url, token }: ClientOptions): Client {
  async function send(path: string, body?: RequestInit['body'], type = 'application/octet-stream'): Promise<Response> {
    const response = await fetch(`${url.replace(/\/+$/, '')}/api/${path}`, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': type },
      body,
    });
    if (response.ok) return response;
    const { status, statusText } = response;
    // A proxy in between may answer with a page.
    const { error, message, problems }: Failure = await response.json().catch(() => ({}));
    throw new ApiError(
      error?.message ?? message ?? `${status} ${statusText}`,
      status,
      error?.data?.problems ?? problems,
    );
  }

  async function call(names: string[], input: unknown = {}): Promise<unknown> {
    const response = await send(`trpc/${names.join('.')}`, JSON.stringify(input), 'application/json');
    return (await response.json()).result.data;
  }

  const job = (id: string): string => `v1/jobs/${encodeURIComponent(id)}`;
  const helpers: Helpers = {
    upload: async (path, content) => ({ path, ...(await (await send('v1/files', content as Blob)).json()) }),
    async ended(id) {
      for (;;) {
        const row = await client.jobs.wait({ id });
        if (['succeeded', 'failed', 'cancelled'].includes(row.state)) return row;
      }
    },
    log: (id, stream = 'stdout') => send(`${job(id)}/logs/${stream}`),
    output: (id, path) => send(`${job(id)}/outputs/${encodeURIComponent(path)}`),
  };

  // Without a `then`, the client can be returned from an async function.
  const below = (names: string[], own: object): object =>
    new Proxy(own, {
      get(_, name) {
        if (typeof name === 'symbol' || name === 'then' || (!names.length && name in own))
          return Reflect.get(own, name);
        return below([...names, name], (input: unknown) => call([...names, name], input));
      },
    });
  const client = below([], helpers) as Client;
  return client;
}
