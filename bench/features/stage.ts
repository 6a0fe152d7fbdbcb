// What a feature is timed with: a server, a browser and chance.
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import type { CliOptions, TestServer } from '../../e2e/support/server';
import type { Random } from '../../server/broker/planning/random';
import { isFinal } from '../../server/model/states';
import type { JobRow } from '../../server/model/views';
import { type Call, caller } from '../traffic';

export const INTERFACES = { page: 'page', cli: 'command line', api: 'API' } as const;

/** One use of a feature. What it does before calling `start` is not timed. */
export type Use = (start: () => void) => Promise<unknown>;
export type Uses = Partial<Record<keyof typeof INTERFACES, Use>>;

export interface Feature {
  /** With # in place of the size. */
  name: string;
  usual: number;
  prepare(stage: Stage, size: number): Promise<Uses> | Uses;
}

export async function until(isDone: () => Promise<boolean>): Promise<void> {
  const deadline = AbortSignal.timeout(120_000);
  while (!(await isDone())) await sleep(50, undefined, { signal: deadline });
}

export class Stage {
  readonly call: Call;

  constructor(
    readonly server: TestServer,
    readonly page: Page,
    readonly random: Random,
  ) {
    this.call = caller(server.url, server.token);
  }

  async cli(args: string[], options?: CliOptions): Promise<string> {
    const { status, stdout, stderr } = await this.server.cli(args, options);
    if (status !== 0) throw new Error(`gridbroker ${args.join(' ')} failed: ${stderr}${stdout}`);
    return stdout;
  }

  /** A GET, or with a body a POST. */
  async http(path: string, body?: string): Promise<Buffer> {
    const headers = { authorization: `Bearer ${this.server.token}` };
    const response = await fetch(this.server.url + path, { method: body ? 'POST' : 'GET', headers, body });
    if (!response.ok || !response.body) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return buffer(response.body);
  }

  async upload(content: string): Promise<{ hash: string; size: number }> {
    return JSON.parse(String(await this.http('/api/uploads', content)));
  }

  async ended(id: string): Promise<JobRow> {
    const job = await this.call('jobs.wait', { id });
    return isFinal(job.state) ? job : this.ended(id);
  }

  /** Looks at every frame, since a locator looks ever less often. */
  async shows(selector: string, text = ''): Promise<void> {
    await this.page.waitForFunction(
      (wanted) => [...document.querySelectorAll(wanted.selector)].some((one) => one.textContent.includes(wanted.text)),
      { selector, text },
    );
  }

  /** Loads the page afresh, as from a bookmark. */
  async open(path: string, selector: string, text?: string): Promise<void> {
    await this.page.goto(this.server.url + path, { waitUntil: 'commit' });
    await this.shows(selector, text);
  }

  openForm(path: string): Promise<void> {
    return this.open(path, 'main h1');
  }

  press(name: string | RegExp): Promise<void> {
    return this.page.getByRole('button', { name, exact: true }).last().click();
  }

  fill(label: string, text: string): Promise<void> {
    return this.page.getByLabel(label, { exact: true }).fill(text);
  }

  async pick(button: string, path: string): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent('filechooser'), this.press(button)]);
    await chooser.setFiles(path);
  }
}
