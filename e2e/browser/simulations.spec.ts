import { mkdirSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { writeSwf } from '../../server/simulator/swf';
import { officeTrace } from '../../server/simulator/users/testing';
import { card, expectAccessible, fill, findShade, goTo, pickFiles, press, test, title } from './fixtures';

test('compares policies on an uploaded trace and on our own history', async ({ page, server }, info) => {
  const trace = officeTrace(123_456_789, 2);
  const [good, long, broken] = [info.outputPath('a.swf.gz'), info.outputPath('b.swf'), info.outputPath('c.swf')];
  mkdirSync(info.outputDir, { recursive: true });
  writeFileSync(good, gzipSync(writeSwf(trace)));
  writeFileSync(long, writeSwf(officeTrace(123_456_789, 40)));
  writeFileSync(broken, '; MaxProcs: 8\n1 2 3\n');
  const ran = server.api.jobs.submit.mutate({ job: { script: 'true', array: '1-2', time: '1m' } });
  // Simulations run at low priority.
  const slowly = { timeout: 180_000 };

  await goTo(page, 'Simulations');
  await pickFiles(page, 'Choose a trace', good);
  await fill(page, { 'Runs with feedback': '2', 'What if we add cores': '64' });
  await press(page, 'Simulate');
  const rows = page.getByRole('table', { name: 'Figures' }).locator('tbody tr');
  await expect(rows).toHaveCount(8, slowly);
  await expect(rows.last()).toHaveText(/^easy128yes.* ± /);
  const { stdout } = await server.cli(['compare', good, '--seeds', '2', '--add', '64']);
  expect(stdout.trim().split('\n').at(-1)?.split(/ {2,}/)).toEqual(await rows.last().getByRole('cell').allInnerTexts());
  await expect.poll(() => findShade(page, 'active')).toBeDefined();
  await expectAccessible(page);

  await page.getByRole('radio', { name: 'Trace analysis' }).click();
  await expect(card(page, 'Trace')).toContainText(`${trace.jobs.length.toLocaleString('en')} of 12 users`);
  await expect(card(page, 'Rhythm')).toContainText('At weekends0%');
  await expectAccessible(page);
  expect(JSON.parse((await server.cli(['analyse', good, '--json'])).stdout).jobs).toBe(trace.jobs.length);

  // This would take minutes, so the later simulations get their turn only if the cancellation stops it.
  await goTo(page, 'Simulations');
  await pickFiles(page, 'Choose a trace', long);
  await page.getByRole('checkbox', { name: 'milp' }).check();
  await fill(page, { 'Runs with feedback': '20', 'What if we add cores': '8' });
  await press(page, 'Simulate');
  await expect(title(page)).toContainText('Running', slowly);
  await press(page, 'Cancel');
  await expect(title(page)).toContainText('Cancelled');

  await goTo(page, 'Simulations');
  await pickFiles(page, 'Choose a trace', broken);
  await press(page, 'Simulate');
  await expect(page.getByText('The trace cannot be used: line 2: a job has 18 fields')).toBeVisible(slowly);

  await server.cli(['wait', (await ran).id]);
  await goTo(page, 'Simulations');
  await page.getByRole('radio', { name: 'Our own history' }).click();
  await press(page, 'Simulate');
  await expect(rows).toHaveCount(4, slowly);
  expect((await server.cli(['history'])).stdout.match(/^\d+ .* 60 -1/gm)).toHaveLength(2);
});
