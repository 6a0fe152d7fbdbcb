// What a feature is timed with: a server, a browser and chance.
import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import type { CliOptions, TestServer } from '../../e2e/support/server';
import type { Random } from '../../server/broker/planning/random';
import type { ResourceFile } from '../../server/model/resource';
import { isFinal, type JobState, LIVE_STATES } from '../../server/model/states';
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

/** `setUp` comes before each use, and is not timed. */
export function eachAfter(setUp: () => Promise<unknown>, uses: Uses): Uses {
  const after =
    (use: Use): Use =>
    async (start) => {
      await setUp();
      start();
      await use(start);
    };
  return Object.fromEntries(Object.entries(uses).map(([way, use]) => [way, after(use)]));
}

export async function until(isDone: () => Promise<boolean>): Promise<void> {
  const deadline = AbortSignal.timeout(120_000);
  while (!(await isDone())) await sleep(50, undefined, { signal: deadline });
}

export class Stage {
  readonly call: Call;
  private readonly leftovers: (() => Promise<unknown>)[] = [];

  constructor(
    readonly server: TestServer,
    readonly page: Page,
    readonly random: Random,
  ) {
    this.call = caller(server.url, server.token);
  }

  /** For when the feature has been timed, or has failed. The last comes first. */
  defer(cleanUp: () => Promise<unknown>): void {
    this.leftovers.unshift(cleanUp);
  }

  async tidy(): Promise<void> {
    for (const cleanUp of this.leftovers.splice(0)) await cleanUp();
  }

  /** Adds a resource for this feature alone. Returns its login. */
  async borrow(file: ResourceFile): Promise<number> {
    const { name, loginId } = await this.call('resources.add', { file });
    this.defer(async () => {
      const { rows } = await this.call('jobs.list', { resource: name, states: LIVE_STATES });
      for (const { id } of rows) await this.cancel(id);
      await this.call('resources.remove', { name });
    });
    assert(loginId);
    return loginId;
  }

  async cli(args: string[], options?: CliOptions): Promise<string> {
    const { status, stdout, stderr } = await this.server.cli(args, options);
    if (status !== 0) throw new Error(`gridbroker ${args.join(' ')} failed: ${stderr}${stdout}`);
    return stdout;
  }

  /** Fails unless the command prints the text that many times. */
  async prints(args: string[], text: string, count = 1, options?: CliOptions): Promise<void> {
    const printed = await this.cli(args, options);
    assert.equal(printed.split(text).length - 1, count, `gridbroker ${args.join(' ')} printed: ${printed}`);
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

  async cancel(id: string): Promise<void> {
    await this.call('jobs.cancel', { ids: [id] });
    await this.ended(id);
  }

  /** Until every job of the id is in the state. */
  reaches(id: string, state: JobState): Promise<void> {
    return until(async () => {
      const job = await this.call('jobs.status', { id });
      if (isFinal(job.state) && job.state !== state) throw new Error(`Job ${id} is ${job.state}: ${job.reason}`);
      return job.counts[state] === job.jobCount;
    });
  }

  /** Looks at every frame, since a locator looks ever less often. */
  async shows(selector: string, text = ''): Promise<void> {
    await this.page.waitForFunction(
      (wanted) => [...document.querySelectorAll(wanted.selector)].some((one) => one.textContent.includes(wanted.text)),
      { selector, text },
    );
  }

  /** What matches in the figure that has the label. */
  async reads(label: string, pattern: RegExp): Promise<string> {
    const figure = `figure[aria-label="${label}"]`;
    await this.shows(figure);
    const [found] = pattern.exec(await this.page.innerText(figure)) ?? [];
    assert(found, `${label} does not match ${pattern}`);
    return found;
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
