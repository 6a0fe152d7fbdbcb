import { expect } from '@playwright/test';
import { card, expectAccessible, field, press, test, title } from './fixtures';

test('the bell counts what ends, the desktop is told, and the user chooses what is mailed', async ({
  page,
  server,
}) => {
  // A headless browser has no desktop, and its pages always have the focus.
  await page.addInitScript(`
    document.hasFocus = () => false;
    window.shown = [];
    window.Notification = class {
      static permission = 'default';
      static requestPermission = async () => (this.permission = 'granted');
      constructor(title) { shown.push(title); }
    };`);
  await page.reload();
  const notices = page.getByRole('dialog', { name: 'Notices' });
  await press(page, 'Notices');
  await expect(notices).toContainText('No notices');
  await notices.getByRole('link', { name: 'Mail and desktop' }).click();
  await press(page, 'Allow desktop notifications');
  await expect(card(page, 'Notices')).toContainText('This browser shows them');
  await field(page, 'My work has succeeded').check();
  await field(page, 'A login needs me').uncheck();
  await expect
    .poll(async () => (await server.api.notices.mail.query()).kinds)
    .toEqual(['succeeded', 'failed', 'alarm']);

  await server.api.jobs.submit.mutate({ job: { name: '<b>fit</b>', script: 'exit 3' } });
  await press(page, 'Notices, 1 unread');
  await expect.poll(() => page.evaluate('shown')).toEqual(['Job 1 (<b>fit</b>) failed']);
  await expect(notices).toContainText('Exited with status 3.');
  await expectAccessible(page);
  await notices.getByRole('link', { name: 'Job 1 (<b>fit</b>) failed' }).click();
  await expect(title(page)).toContainText('<b>fit</b>');
  await expect(page.getByRole('button', { name: 'Notices', exact: true })).toBeVisible();
});
