import { expect } from '@playwright/test';
import { authorise, SETUP, TYPED_LOGIN } from '../support/testbed';
import {
  card,
  choose,
  expectAccessible,
  field,
  fill,
  goTo,
  openGanttBar,
  press,
  signIn,
  test,
  title,
} from './fixtures';

test('from first start through registering Slurm to the output and the Gantt bar', { tag: '@real' }, async ({
  page,
}) => {
  await goTo(page, 'Registry');
  await page.getByRole('link', { name: 'Add a resource' }).click();
  await page.getByRole('radio', { name: 'From this machine' }).click();
  await fill(page, { Name: 'orion', Setup: SETUP.slurm, 'Submit as': 'griduser' });
  await press(page, 'Add resource');
  await expect(title(page)).toHaveText('orion Ready');
  await expect(card(page, 'Partitions')).toContainText('Default');
  await expect(card(page, 'Nodes')).toContainText('cpus in use');
  await press(page, 'Test connection');
  await expect(page.getByText('Every step passed')).toBeVisible();
  await page.keyboard.press('Escape');

  await page.goto('/registry/local');
  await press(page, 'Drain');
  await expect(title(page)).toHaveText('local Drained');

  await goTo(page, 'Submit');
  await fill(page, { Name: 'hello', Script: 'echo "job $SLURM_JOB_ID as $(id -un)"', Time: '2m', Memory: '100M' });
  const target = page.getByRole('list', { name: 'Ranking' }).getByRole('listitem').filter({ hasText: 'orion / short' });
  await expect(target).toContainText('#SBATCH --mem=100M');
  await target.locator('summary').click();
  await expect(target.getByRole('figure')).toBeVisible();
  await press(page, 'Submit job');
  await expect(title(page)).toContainText('hello Succeeded');
  await expect(field(page, 'stdout')).toContainText(/job \d+ as griduser/);
  const nativeId = /\d+/.exec(await field(page, 'stdout').innerText())![0];
  await expect(card(page, 'Details')).toContainText(`Native id${nativeId}`);
  await openGanttBar(page, '1 hello', 'orion');

  await page.goto('/registry/orion');
  await press(page, 'Edit');
  await fill(page, { Description: 'Edited' });
  await press(page, 'Save');
  await expect(page.getByText('Slurm on this machine · Edited')).toBeVisible();
  await choose(page, 'More actions', 'Remove');
  await press(page, 'Remove');
  await expect(page.getByRole('heading', { level: 2 })).toHaveText(['local', 'Machines']);
});

test('a user connects their own login to a site that asks for a typed code', { tag: '@real' }, async ({
  page,
  server,
}) => {
  const { host, port } = TYPED_LOGIN.ssh;
  await page.goto('/new-resource');
  await fill(page, {
    Name: 'national',
    Host: host,
    Port: String(port),
    Setup: SETUP.slurm,
    'User name at the site': 'griduser',
  });
  await press(page, 'Add resource');
  await press(page, 'Check the host key');
  await expect(page.getByRole('dialog')).toContainText('SHA256:');
  await press(page, 'They match');
  await expect(card(page, 'Confirmed host keys')).toBeVisible();

  const guest = await server.addUser('Guest');
  await press(page, 'Sign out');
  await signIn(page, guest);
  await goTo(page, 'Settings');
  await press(page, 'Connect a login');
  await fill(page, { 'User name at the site': 'griduser2' });
  await press(page, 'Connect');
  const revoke = authorise('griduser2', await page.getByRole('figure', { name: 'public key' }).innerText());
  try {
    await press(page, 'Sign in');
    await page.getByLabel(TYPED_LOGIN.prompt).fill(TYPED_LOGIN.answer);
    await expectAccessible(page);
    await press(page, 'Answer');
    await press(page, 'Done');
    await expect(field(page, 'griduser2 at national')).toContainText('Ready');

    await goTo(page, 'Submit');
    await fill(page, { Script: 'id -un', Time: '2m', Memory: '100M' });
    await press(page, 'Submit job');
    await expect(title(page)).toContainText('Succeeded');
    await expect(field(page, 'stdout')).toHaveText('griduser2');
  } finally {
    revoke();
  }
});
