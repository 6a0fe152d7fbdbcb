import { expect, test } from '@playwright/test';
import { startWithProvider } from '../support/provider';
import { title } from './fixtures';

test('the sign-in page leads through the provider, and says why it refuses', async ({ page }) => {
  const { server, url, desk, stopProvider } = await startWithProvider();
  try {
    const { email } = await server.addUser('Ada');
    const button = page.getByRole('link', { name: 'Sign in with Campus' });
    desk.person = { sub: 'ada', email, email_verified: false };
    await page.goto(`${url}/sign-in`);
    await button.click();
    await expect(page.getByText('The provider has not verified your email address.')).toBeVisible();

    desk.person.email_verified = true;
    await page.goto(`${url}/settings`);
    await button.click();
    await expect(title(page)).toHaveText('Settings');
  } finally {
    stopProvider();
    await server.stop();
  }
});
