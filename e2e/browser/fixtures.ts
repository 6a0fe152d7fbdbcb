import AxeBuilder from '@axe-core/playwright';
import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { startServer, type TestServer } from '../support/server';

export const ADMIN = { name: 'Admin', email: 'admin@example.org', password: 'a long password' };

/** `page` has been through the setup link of a new server, and fails the test if a script of the page throws. */
export const test = base.extend<{ server: TestServer }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async server({}, use, info) {
    const server = await startServer();
    await use(server);
    await server.stop();
    if (info.status !== info.expectedStatus) console.error(server.log());
  },
  baseURL: ({ server }, use) => use(server.url),
  async page({ page, server }, use) {
    const errors: Error[] = [];
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(server.setupLink!);
    await fill(page, { Name: ADMIN.name, Email: ADMIN.email, Password: ADMIN.password });
    await press(page, 'Create account');
    await expect(page.getByRole('heading', { name: 'Submit a job' })).toBeVisible();
    await use(page);
    expect(errors).toEqual([]);
  },
});

type Scope = Page | Locator;

export const field = (scope: Scope, label: string): Locator => scope.getByLabel(label, { exact: true });

export async function fill(scope: Scope, values: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(values)) await field(scope, label).fill(value);
}

export function press(scope: Scope, name: string): Promise<void> {
  return scope.getByRole('button', { name, exact: true }).click();
}

export function goTo(page: Page, name: string): Promise<void> {
  return page.getByRole('navigation').getByRole('link', { name }).click();
}

export async function choose(page: Page, menu: string, item: string): Promise<void> {
  await press(page, menu);
  await page.getByRole('menuitem', { name: item }).click();
}

export async function pickFiles(page: Page, button: string, paths: string | string[]): Promise<void> {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, button)]);
  await chooser.setFiles(paths);
}

export const title = (page: Page): Locator => page.getByRole('heading', { level: 1 });

export const card = (page: Page, name: string): Locator =>
  page.locator('section').filter({ has: page.getByRole('heading', { name, exact: true }) });

export async function signIn(page: Page, { email, password }: { email: string; password: string }): Promise<void> {
  await expect(title(page)).toHaveText('Sign in');
  await fill(page, { Email: email, Password: password });
  await press(page, 'Sign in');
}

export async function expectAccessible(page: Page): Promise<void> {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  // A toast is measured at whatever opacity it has on its way in or out.
  const axe = new AxeBuilder({ page }).exclude('[data-sonner-toaster]').options({ resultTypes: ['violations'] });
  // The pages have no frames, so axe needs no second tab to join its results in.
  const { violations } = await axe.setLegacyMode().analyze();
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${page.url()} ${id}: ${html}`))).toEqual([]);
}

/** Where the Gantt chart has a pixel of this shade, relative to the canvas. */
export function findShade(page: Page, shade: string): Promise<{ x: number; y: number } | undefined> {
  return page.locator('canvas').evaluate((canvas: HTMLCanvasElement, name) => {
    if (!canvas.width) return undefined;
    const wanted = getComputedStyle(canvas).getPropertyValue(`--color-bar-${name}`);
    const { data } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height);
    const colour = Number.parseInt(`${wanted.slice(1)}ff`, 16);
    const pixels = new DataView(data.buffer);
    for (let at = 0; at < data.length / 4; at++) {
      if (pixels.getUint32(4 * at) === colour) return { x: at % canvas.width, y: Math.floor(at / canvas.width) + 2 };
    }
    return undefined;
  }, shade);
}

/** Points at a bar that succeeded, checks what it says, and follows it to its job. */
export async function openGanttBar(page: Page, label: string, resource: string): Promise<void> {
  await goTo(page, 'Gantt');
  // Zooming out stops the chart from moving with the clock.
  await expect(page.locator('canvas')).toBeVisible();
  await press(page, 'Zoom out');
  await expect(async () => {
    const position = await findShade(page, 'good');
    expect(position).toBeDefined();
    await page.locator('canvas').hover({ position });
    await expect(page.getByRole('tooltip')).toContainText(`${label}Succeeded · ${resource}`, { timeout: 1000 });
  }).toPass();
  await page.mouse.down();
  await page.mouse.up();
  await expect(title(page)).toContainText(label);
}
