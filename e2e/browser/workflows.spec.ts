import { join } from 'node:path';
import { expect } from '@playwright/test';
import { scratch } from '../support/server';
import { card, expectAccessible, field, fill, pickFiles, press, test, title } from './fixtures';

test('a workflow is built, compared, followed, corrected and retried', async ({ page }) => {
  const folder = scratch({
    'seed.txt': 'from the seed\n',
    'w.yaml': 'name: mosaic\ntasks:\n  project: {script: cp seed.txt a.txt, inputs: seed.txt, outputs: a.txt}\n',
  });
  await page.getByRole('link', { name: 'Submit a workflow' }).click();
  await fill(page, { 'Workflow file': 'tasks:\n  a: {script: x, after: a}' });
  await expect(field(page, 'Workflow file')).toHaveAccessibleDescription(/line 2: .*cycle: a after a/);

  await pickFiles(page, 'Open a workflow.yaml', join(folder, 'w.yaml'));
  await expect(page.getByText('Still to add')).toBeVisible();
  await pickFiles(page, 'Add files', join(folder, 'seed.txt'));
  await fill(page, { 'Task name': 'add', After: 'project', Script: 'cat wrong.txt', Estimate: '2m' });
  await press(page, 'Add task');
  await expect(page.getByRole('row', { name: /heft/ })).toContainText('3m');
  await page.getByRole('radio', { name: 'heft' }).click();
  await expect(page.getByRole('radio', { name: 'heft' })).toBeChecked();
  await expect(page.locator('canvas')).toHaveCount(5);
  await expectAccessible(page);
  await press(page, 'Submit workflow');

  await expect(title(page)).toHaveText('1 mosaic Failed');
  await expect(card(page, 'Graph').getByRole('link')).toHaveText([/project.*Succeeded.*critical/, /add.*Failed/]);
  await expect(card(page, 'Planned and actual')).toContainText('Planned by heft');
  await page.getByRole('link', { name: 'Correct and retry' }).click();
  await expect(title(page)).toHaveText('Correct workflow 1');
  const text = await field(page, 'Workflow file').inputValue();
  await fill(page, { 'Workflow file': text.replace('wrong.txt', 'a.txt') });
  await press(page, 'Retry workflow');

  await expect(title(page)).toHaveText('1 mosaic Succeeded');
  await expect(card(page, 'Planned and actual').getByTitle(/was retried/)).toHaveText('Plan 2');
  await expect(page.locator('canvas')).toHaveAccessibleName(/^5 bars/);
  await expectAccessible(page);
  await card(page, 'Graph').getByRole('link', { name: /add/ }).click();
  await expect(field(page, 'stdout')).toHaveText('from the seed\n');
});
