// The agent's calls to the server. It only ever dials out.
import { once } from 'node:events';
import { request as http, type IncomingMessage } from 'node:http';
import { request as https } from 'node:https';
import { pipeline, Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { AGENT_PATH, type Joined, type Joining, type Orders, type Statement, type Uploaded } from '../model/agent';

const SILENCE_MILLISECONDS = 60_000;

/** The server does not know the token or the credential, so trying again cannot help. */
export class Unwelcome extends Error {}

export class Link {
  constructor(
    readonly url: string,
    private readonly secret: string,
  ) {}

  async join(joining: Joining): Promise<Joined> {
    return (await json(await this.post('join', JSON.stringify(joining)))) as Joined;
  }

  async sync(statement: Statement, patienceMilliseconds: number): Promise<Orders> {
    return (await json(await this.post('sync', JSON.stringify(statement), patienceMilliseconds))) as Orders;
  }

  /** A tar archive. */
  inputs(attempt: string, hashes: string[]): Promise<Readable> {
    return this.post('inputs', JSON.stringify({ attempt, hashes }));
  }

  async upload(content: Readable, size = 0): Promise<Uploaded> {
    return (await json(await this.post(`files?size=${size}`, content))) as Uploaded;
  }

  private async post(route: string, body: string | Readable, timeout = SILENCE_MILLISECONDS): Promise<IncomingMessage> {
    const call = (this.url.startsWith('https:') ? https : http)(`${this.url}${AGENT_PATH}/${route}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${this.secret}` },
      timeout,
    });
    // After the response has begun, an error reaches whoever reads it.
    call.on('timeout', () => call.destroy(new Error('it does not answer'))).on('error', () => {});
    if (body instanceof Readable) pipeline(body, call, (error) => error && call.destroy(error));
    else call.end(body);
    const [response] = (await once(call, 'response')) as [IncomingMessage];
    if (response.statusCode === 200) return response;
    // The rest of a refused upload is never read.
    const reply = await text(response).finally(() => call.destroy());
    const isOurs = response.headers['content-type']?.startsWith('application/json');
    const message: string = (isOurs && JSON.parse(reply).message) || `it answered ${response.statusCode}`;
    throw isOurs && response.statusCode === 401 ? new Unwelcome(message) : new Error(message);
  }
}
