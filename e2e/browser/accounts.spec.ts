import { expect } from '@playwright/test';
import { cli } from '../support/server';
import { ADMIN, choose, expectAccessible, field, fill, goTo, press, signIn, test, title } from './fixtures';

test('an invited user sees the queue but no secrets, and manages their own account', async ({ page, server }) => {
  await server.api.jobs.submit.mutate({ job: { name: 'private', script: 'echo secret' } });
  await goTo(page, 'Users');
  await press(page, 'Invite someone');
  await fill(page, { Email: 'guest@example.org' });
  await press(page, 'Make the link');
  const link = await page.getByRole('figure', { name: 'link' }).innerText();
  await page.keyboard.press('Escape');
  await press(page, 'Sign out');
  await expect(title(page)).toHaveText('Sign in');
  await expectAccessible(page);

  await page.goto(server.setupLink!);
  await expect(title(page)).toHaveText('This link does not work');
  await page.goto(link.trim());
  await fill(page, { Name: 'Guest', Password: 'first password' });
  await expectAccessible(page);
  await press(page, 'Create account');
  await expect(title(page)).toHaveText('Submit a job');
  await expect(page.getByRole('navigation')).toContainText(/Overview.*Queue.*Settings/);
  await expect(page.getByRole('navigation')).not.toContainText(/Sharing|Users/);

  await page.goto('/jobs/1');
  await expect(page.getByText(`Only ${ADMIN.name} and admins can see`)).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText('secret');
  await page.goto('/registry/local');
  await expect(title(page)).toContainText('local');
  // The only button opens the history of the only node.
  await expect(page.getByRole('main').getByRole('button')).toHaveAttribute('title', 'Its latest jobs');

  await goTo(page, 'Settings');
  await press(page, 'New token');
  await fill(page.getByRole('dialog'), { Name: 'laptop' });
  await press(page, 'Make the token');
  const exports = await page.getByRole('figure', { name: 'token' }).innerText();
  const env = Object.fromEntries([...exports.matchAll(/export (\w+)=(\S+)/g)].map((match) => match.slice(1)));
  expect((await cli(['list'], { env })).status).toBe(0);
  await page.keyboard.press('Escape');
  await press(page, 'Revoke laptop');
  await press(page, 'Revoke');
  await expect(page.getByText('No tokens')).toBeVisible();
  expect((await cli(['list'], { env })).status).not.toBe(0);

  await fill(page, { 'Current password': 'first password', 'New password': 'second password' });
  await press(page, 'Change password');
  await expect(page.getByText('Password changed')).toBeVisible();
  await page.context().clearCookies();
  await page.goto('/jobs/1');
  await signIn(page, { email: 'guest@example.org', password: 'first password' });
  await expect(page.getByRole('main').getByRole('alert')).toBeVisible();
  await signIn(page, { email: 'guest@example.org', password: 'second password' });
  await expect(title(page)).toContainText('1 private');
});

test('an admin promotes a user, is told of the account that they now share, and resets their password', async ({
  page,
  server,
}) => {
  const guest = await server.addUser('Guest');
  await goTo(page, 'Users');
  await choose(page, 'Actions for Guest', 'Make admin');
  await expect(page.getByRole('row', { name: 'Guest' })).toContainText('admin');

  await page.goto('/registry/local');
  const shared = page.getByText('A shared account');
  await expect(shared).toBeVisible();
  await choose(page, 'Actions for the login at local', 'Who may use it');
  await field(page, 'Open to').selectOption('Its owner');
  await press(page, 'Save');
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(shared).toBeHidden();

  await goTo(page, 'Users');
  await choose(page, 'Actions for Guest', 'Link to reset the password');
  await page.goto((await page.getByRole('figure', { name: 'link' }).innerText()).trim());
  await expect(field(page, 'Email')).toHaveValue(guest.email);
  await fill(page, { Password: 'another password' });
  await press(page, 'Set password');
  await expect(page.getByRole('banner')).toContainText('Guest');
});
