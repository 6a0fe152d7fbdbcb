import { expect } from '@playwright/test';
import { counter } from '../support/counter';
import { card, expectAccessible, field, fill, press, test, title } from './fixtures';

test('a job declares its checkpoint in the form, and is suspended, resumed and migrated from its page', async ({
  page,
}) => {
  await page.getByText('Checkpoint', { exact: true }).click();
  await fill(page, { Name: 'count', Script: counter('true').script as string, 'Checkpoint files': 'state' });
  await press(page, 'Submit job');
  await expect(field(page, 'Checkpoint signal')).toHaveAccessibleDescription(/give a signal or a command/);
  await field(page, 'Checkpoint signal').selectOption('USR1');
  await press(page, 'Submit job');
  await expect(field(page, 'stdout')).toContainText('1\n2\n');

  await press(page, 'Suspend');
  await expect(title(page)).toHaveText('1 count Suspended');
  await press(page, 'Resume');
  await expect(title(page)).toHaveText('1 count Running');
  await press(page, 'Migrate now');
  await expect(card(page, 'Checkpoint')).toContainText('Attempt 1, on local');
  await expect(card(page, 'Timeline')).toContainText('from its checkpoint');
  await expectAccessible(page);

  await press(page, 'Cancel');
  await press(page, 'Cancel 1 job');
  await expect(title(page)).toHaveText('1 count Cancelled');
});
