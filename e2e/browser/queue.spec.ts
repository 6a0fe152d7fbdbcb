import { expect, type Locator, type Page } from '@playwright/test';
import { card, choose, field, fill, goTo, press, test, title } from './fixtures';

const row = (page: Page, id: string): Locator => page.getByRole('row').filter({ has: field(page, `Select job ${id}`) });

test('the queue follows jobs, and holds, releases, cancels and pages them', async ({ page, server }) => {
  await goTo(page, 'Queue');
  await expect(page.getByText('No jobs yet')).toBeVisible();
  await server.api.jobs.submit.mutate({ job: { name: 'huge', script: 'true', cpus: 9999, array: '1-60' } });
  await server.api.jobs.submit.mutate({ job: { name: 'endless', script: 'echo begun; sleep 600' } });
  await expect(row(page, '2')).toContainText('Running');

  await choose(page, 'Actions for job 1', 'Hold');
  await expect(row(page, '1')).toContainText('Held');
  await press(page, 'Jobs of array 1');
  await field(page, 'Select job 1.2').check();
  await press(page, 'Release');
  await expect(row(page, '1.2')).toContainText('Queued');
  await expect(row(page, '1.1')).toContainText('Held');

  await field(page, 'State').selectOption('Running');
  await expect(row(page, '1')).toBeHidden();
  await row(page, '2').getByRole('link').click();
  await expect(field(page, 'stdout')).toContainText('begun');
  await expect(title(page)).toContainText('Running');
  await page.goBack();
  await expect(field(page, 'State')).toHaveValue('running');

  await page.goto('/jobs/1.2');
  await expect(card(page, 'Why it waits').getByRole('table', { name: 'Targets' })).toContainText(
    /local.*9,?999.*Does not fit/,
  );
  await page.goto('/jobs/1');
  await press(page, 'Next');
  await expect(row(page, '1.60')).toBeVisible();
  await expect(row(page, '1.50')).toBeHidden();

  await goTo(page, 'Queue');
  await expect(row(page, '2')).toBeVisible();
  await field(page, 'Select all on this page').check();
  await press(page, 'Cancel');
  await press(page, 'Cancel 61 jobs');
  await expect(row(page, '1')).toContainText('Cancelled');
  await expect(row(page, '2')).toContainText('Cancelled');
});

test('a job that ran out of time says so, and is retried with more', async ({ page, server }) => {
  await server.api.jobs.submit.mutate({ job: { name: 'slow', script: 'sleep 5; echo finished', time: '1s' } });
  await page.goto('/jobs/1');
  await expect(page.getByRole('alert').filter({ hasText: 'Ran out of time' })).toBeVisible();
  await press(page, 'Retry');
  await fill(page, { Time: '5m' });
  await press(page.getByRole('dialog'), 'Retry');
  await expect(title(page)).toContainText('Succeeded');
  await expect(card(page, 'Attempts')).toContainText(/Ran out of time.*Succeeded/);
  await expect(field(page, 'stdout')).toContainText('finished');
  await field(page, 'Attempt 1').check();
  await expect(field(page, 'stdout')).toHaveText('Nothing was written.');
});
