import { expect } from '@playwright/test';
import { scratch, startServer } from '../support/server';
import { expectAccessible, findShade, goTo, press, test, title } from './fixtures';

const PATHS = [
  '/',
  '/submit',
  '/templates',
  '/templates/1',
  '/new-template?edit=1',
  '/queue',
  '/jobs/1',
  '/jobs/2',
  '/gantt',
  '/observe?from=3',
  '/jobs/3',
  '/nights',
  '/registry',
  '/registry/remote',
  '/new-telescope',
  '/registry/local',
  '/expressions',
  '/new-resource',
  '/accounting',
  '/simulations',
  '/sharing',
  '/audit',
  '/users',
  '/settings',
];

const LOOKS = [
  ['light', 1400],
  ['dark', 375],
] as const;

test('every page passes axe and fits the screen, light and wide, and dark and narrow', async ({ page, server }) => {
  test.slow();
  const parameters = { BAND: { choices: 'g, r' }, SIZE: '1G' };
  await server.api.templates.save.mutate({ file: { name: 'fit', parameters, job: { script: 'true' } }, shared: true });
  await server.api.jobs.submit.mutate({ job: { name: 'long-name-'.repeat(19), script: 'echo some; exit 3' } });
  await server.api.jobs.submit.mutate({ job: { script: 'true', array: '1-3', cpus: 9999 } });
  const telescope = { site: { latitude: 45, longitude: 0 }, aperture: '1m', filters: ['R'] };
  const rtml = { requests: scratch(), replies: scratch() };
  await server.api.resources.add.mutate({ file: { name: 'remote', kind: 'rtml', telescope, rtml } });
  // So near the pole that it is up every night.
  await server.api.jobs.submit.mutate({ job: { observe: { target: '10 +85', exposures: { time: '5m', count: 9 } } } });
  await server.cli(['wait', '1']);
  for (const path of PATHS) {
    await page.goto(path);
    await expect(title(page)).toBeVisible();
    for (const [colorScheme, width] of LOOKS) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      await expect(page.locator('html')).toContainClass(colorScheme);
      // Charts take a frame to follow the width.
      await expect
        .poll(() => page.evaluate(() => document.documentElement.scrollWidth), path)
        .toBeLessThanOrEqual(width);
      await expectAccessible(page);
    }
  }
  await press(page, 'Menu');
  await expectAccessible(page);
  await goTo(page, 'Queue');
  await expect(title(page)).toHaveText('Queue');
  await expect(page.getByRole('navigation')).toBeHidden();
});

test('a page says when the server is away, and catches up when it is back', async ({ page, server }) => {
  await goTo(page, 'Queue');
  await expect(page.getByText('No jobs yet')).toBeVisible();
  await server.kill();
  const lost = page.getByText('The connection to the server is lost');
  await expect(lost).toBeVisible();
  await expect(page.getByText('No jobs yet')).toBeVisible();

  const restarted = await startServer({ data: server.data, port: server.port });
  await restarted.api.jobs.submit.mutate({ job: { name: 'afterwards', script: 'true' } });
  await expect(page.getByRole('row', { name: 'afterwards' })).toContainText('Succeeded');
  await expect(lost).toBeHidden();
  await restarted.stop();
});

test('the Gantt chart pans by drag and by key, and zooms about the pointer', async ({ page, server }) => {
  await server.api.jobs.submit.mutate({ job: { script: 'sleep 1' } });
  await server.cli(['wait', '1']);
  await goTo(page, 'Gantt');
  const canvas = page.locator('canvas');
  await expect(canvas).toBeVisible();
  await press(page, 'Zoom out');
  const barLeft = async (): Promise<number> => (await findShade(page, 'good'))?.x ?? NaN;
  await expect(page.getByRole('radio', { name: 'Fit' })).not.toBeChecked();
  await expect.poll(barLeft).toBeGreaterThan(0);
  const { x, y, width } = (await canvas.boundingBox())!;
  const expectBarAt = (left: number) => expect.poll(async () => Math.abs((await barLeft()) - left)).toBeLessThan(6);

  await page.mouse.move(x + (await barLeft()), y + 5);
  await page.mouse.down();
  await page.mouse.move(x + 100, y + 5, { steps: 3 });
  await page.mouse.up();
  await expectBarAt(100);
  await canvas.press('ArrowLeft');
  await expectBarAt(100 + 0.15 * width);
  await page.mouse.move(x + 100, y + 5);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -40);
  await expectBarAt(100 + 0.15 * width * Math.exp(1 / 3));
});

test('a script that finds its way into a page does not run, and no other site may frame it', async ({ page }) => {
  const response = await page.goto('/queue');
  expect(response?.headers()['content-security-policy']).toContain("frame-ancestors 'none'");
  const outcome = page.evaluate(
    () =>
      new Promise((resolve) => {
        Object.assign(window, { resolve });
        document.addEventListener(
          'securitypolicyviolation',
          ({ blockedURI }) => blockedURI === 'inline' && resolve('blocked'),
        );
        document.body.insertAdjacentHTML('beforeend', `<img src="data:," onerror="resolve('ran')">`);
      }),
  );
  expect(await outcome).toBe('blocked');
});
